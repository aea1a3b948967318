"""The maths, in NumPy alone: no terminal and no files. Start reading at `model.py`."""
