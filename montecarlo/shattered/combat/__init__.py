"""The rules of a skirmish."""
