"""Instances small enough to solve exactly, for the conformance test."""

_DUELLIST = {"hp": 4, "armour_hp": 2, "weapon": {"damage": "1d4"}}

SMALL = {"shattered.skirmish": {"a": [_DUELLIST], "b": [_DUELLIST], "distance": 6}}
