"""Builds a page from the answers to a study's questions."""
