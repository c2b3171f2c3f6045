"""Turns, attacks, defences and wounds."""
