"""Small set pieces for scripted dice. The plain figure rolls d8+2 against AC 7, or 5 without armour."""

import montecarlo as mc
from montecarlo.shattered import Skirmish

# A target who takes no actions, and so rolls nothing.
POST = {"hp": 100, "armour_hp": 0, "ac": 5, "conditions": ["petrified"]}


def battle(a, b, **changes):
    """One action each, in base contact, with a first and no initiative rolls, unless told otherwise."""
    sides = {
        side: [{"actions": 1, **figure} for figure in (force if isinstance(force, list) else [force])]
        for side, force in {"a": a, "b": b}.items()
    }
    return Skirmish(**{**sides, "distance": 0, "besieger": "a", **changes})


def play(a, b, rolls, steps=1, **changes):
    return mc.play(battle(a, b, **changes), rolls, steps=steps)


def left(story, who="b.0"):
    return story.state[f"{who}.armour_hp"], story.state[f"{who}.hp"]


def labels(story):
    return [roll.label for roll in story.rolls]


def exact(scenario):
    return mc.run(scenario, method="exact", progress=False).summary().estimate
