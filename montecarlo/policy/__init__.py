"""Policies: what a character does in each situation, as a list of conditions or as a table."""
