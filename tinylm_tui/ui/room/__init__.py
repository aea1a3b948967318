"""The app in a room: a guest's, and the presenter's."""
