"""Turns tables of estimates into sentences and charts."""
