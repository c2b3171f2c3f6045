"""Exactly solvable instances with chance in them. The other scenarios' defaults are such already."""

SMALL = {
    "adnd.melee": {"a.hp": 6, "b.hp": "1d4+2", "a.dex": 15, "max_rounds": 12},
    "adnd.journey": {"party.hp": "1d4+2", "scenes.3.melee": {"b.hp": 6, "max_rounds": 12}},
}
