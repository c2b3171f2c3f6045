"""Weighted outcomes, and the estimates made from them."""
