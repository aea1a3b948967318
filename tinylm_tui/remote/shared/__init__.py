"""One pretrained model for a whole room: a process that takes every guest's calls in turn."""
