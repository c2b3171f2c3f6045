"""Short ways to set up, script and solve the GURPS scenarios."""

import re

import montecarlo as mc
from montecarlo.gurps import Fight

# The ways in 216 to roll 3d6 at or under each total.
WAYS = dict(
    zip(range(3, 19), (1, 4, 10, 20, 35, 56, 81, 108, 135, 160, 181, 196, 206, 212, 215, 216), strict=True)
)


def odds(target):
    """The chance of a success roll."""
    return WAYS[min(max(target, 4), 16)] / 216


def exact(scenario):
    return mc.run(scenario, method="exact").summary().estimate.to_dict()


def targets(story, to=""):
    """The target of each roll in a story, or of those whose purpose starts with `to`."""
    return [int(target) for target in re.findall(rf"against (-?\d+) to {to}", story)]


def duel(changes=(), *, rolls, seconds=1):
    """On firm ground, with a first. Both have skill 13, Dodge 9, Parry 9, HT 12, 10 HP and DR 2."""
    fight = Fight().replace({"ground": "firm", "first": "a"} | dict(changes))
    return mc.play(fight, rolls, steps=seconds)
