"""Finds the best tactics of a scenario: exactly where it can be solved, and by a search where it cannot."""
