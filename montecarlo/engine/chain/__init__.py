"""Scenarios played one after another, as one program."""
