"""Kinds of ground, footing on them, and the slip roll."""
