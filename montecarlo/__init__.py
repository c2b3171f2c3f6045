"""Find out what a tabletop house rule really does, and what its numbers should be."""

__version__ = "0.1.0"
