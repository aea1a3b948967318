"""What a room and its apps say to each other."""
