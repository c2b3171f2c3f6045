"""The rule language: columns, state, dice, and the functions that rules are written with."""
