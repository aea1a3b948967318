"""Understand a language model by operating one, in the terminal."""

__version__ = "0.1.0"
