"""A scenario's start, steps, end and metrics, recorded as graphs."""
