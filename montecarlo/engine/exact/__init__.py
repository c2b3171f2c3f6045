"""The exact solver: one row for each distinct state, with its probability."""
