"""The panels of each screen, put together from widgets. Like widgets, they keep no state."""
