"""Rulings at the table: what a ground means for a character, with nothing simulated."""
