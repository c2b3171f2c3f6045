"""Plays trials on keyed dice, one row for each trial, and narrates single trials."""
