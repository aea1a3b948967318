"""Guided tours: plain data files whose captions are filled in from the loaded data."""
