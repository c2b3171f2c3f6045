"""The default battle: two like warbands, which differ only in how they seek the initiative."""

from montecarlo.dice import Dice
from montecarlo.shattered.figure import Figure, Tactics, Weapon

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
_SPEARMAN = Figure(name="spearman", weapon=Weapon(name="spear", size=1))
_ARCHER = Figure(name="archer", hp=6, armour_hp=2, ac=6, weapon=Weapon(name="bow", range=12))
_OGRE = Figure(
    name="ogre", size=2, hp=14, armour_hp=2, ac=6, weapon=Weapon(name="club", damage=Dice("1d10"), size=2)
)

FORCE_A = (_CAPTAIN.replace({"perception": 5}), _SPEARMAN, _ARCHER, _OGRE)
FORCE_B = (
    _CAPTAIN.replace({"tactics.challenge_round": 2}),
    _SPEARMAN,
    _ARCHER.replace({"tactics": Tactics(initiative="fast")}),
    _OGRE,
)
