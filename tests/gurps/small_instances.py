"""For each scenario whose default is too big, overrides that make it exactly solvable with chance in it."""

_TWO_HEXES = [{"hexes": 2, "terrain": "rough"}]

SMALL = {
    "gurps.fight": {"rules.wounds": "simple"},
    "gurps.journey": {
        "rules.wounds": "simple",
        "party.hp": 4,
        "party.st": 5,
        "scenes.3.crossing": {"yards": 6, "max_seconds": 20},
        "scenes.4.fight": {"b.hp": 4, "max_seconds": 10},
    },
    "gurps.race": {
        "rules.wounds": "simple",
        "max_seconds": 12,
        "a": {"st": 4, "hp": 4, "dr": 0, "route": _TWO_HEXES},
        "b": {"st": 4, "hp": 4, "dr": 0, "route": _TWO_HEXES},
    },
}
