"""For each scenario whose default is too big, overrides that make it exactly solvable with chance in it."""

_TWO_HEXES = [{"hexes": 2, "terrain": "rough"}]

SMALL = {
    "gurps.fight": {"rules.wounds": "simple"},
    "gurps.race": {
        "rules.wounds": "simple",
        "max_seconds": 12,
        "a": {"st": 4, "hp": 4, "dr": 0, "route": _TWO_HEXES},
        "b": {"st": 4, "hp": 4, "dr": 0, "route": _TWO_HEXES},
    },
}
