"""Solves a program that has open decisions, as a Markov decision process or a two-player zero-sum game."""
