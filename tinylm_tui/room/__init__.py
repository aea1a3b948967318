"""A live room: seats, the presenter's socket, and the ways in."""
