"""The default battle: two like warbands, which differ only in how they seek the initiative."""

from montecarlo.dice import Dice
from montecarlo.shattered.figure import Figure, Weapon

_CAPTAIN = Figure(
    name="captain",
    primary=3,
    hp=10,
    armour_hp=6,
    ac=8,
    armourless_ac=5,
    traits=("hero",),
    weapon=Weapon(name="sword", damage=Dice("1d8")),
)
_SCOUT = Figure(name="scout", hp=6, armour_hp=2, ac=6, weapon=Weapon(name="spear", size=1))
_ARCHER = Figure(name="archer", actions=1, weapon=Weapon(name="crossbow", damage=Dice("1d8"), range=24))
_OGRE = Figure(
    name="ogre", size=2, hp=14, armour_hp=2, ac=6, weapon=Weapon(name="club", damage=Dice("1d10"), size=2)
)

FORCE_A = (_CAPTAIN, _SCOUT.replace({"perception": 7}), _ARCHER, _OGRE)
FORCE_B = (
    _CAPTAIN.replace({"tactics.challenge_round": 2}),
    _SCOUT,
    _ARCHER.replace({"tactics.initiative": "fast"}),
    _OGRE,
)
