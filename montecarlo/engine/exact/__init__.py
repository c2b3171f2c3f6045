"""Solves a scenario exactly: a row a distinct state, with its probability."""
