"""The scenarios that are timed."""

import montecarlo as mc

_SWORDSMAN = {
    "dx": 12,
    "ht": 12,
    "hp": 10,
    "dr": 2,
    "weapon": {"skill": 13, "damage": "1d+1 cut"},
    "tactics": {"defence": "dodge", "retreat": False, "when_down": "stand"},
}

MARCH = mc.load("gurps.march")
DUEL = mc.load(
    "gurps.fight",
    {
        "ground": "old ice",
        "first": "a",
        "max_seconds": 60,
        "rules.wounds": "simple",
        "a": _SWORDSMAN,
        "b": _SWORDSMAN,
    },
)
FULL_DUEL = DUEL.replace({"rules.wounds": "full"})
SKIRMISH = mc.load("shattered.skirmish")


def melee(a_side: int, b_side: int = 0) -> mc.Scenario:
    return FULL_DUEL.replace({"a": [_SWORDSMAN] * a_side, "b": [_SWORDSMAN] * (b_side or a_side)})


def skirmish(a_side: int) -> mc.Scenario:
    return SKIRMISH.replace({"a": [{}] * a_side, "b": [{}] * a_side})


def walk(hexes: int) -> mc.Scenario:
    """A march so long that it needs a marcher who will not collapse on the way."""
    return MARCH.replace({"character.st": 1000, "route.1.hexes": hexes})
