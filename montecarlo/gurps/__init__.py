"""GURPS house rules for bad footing and strategic movement."""

from montecarlo.gurps.character.character import SHEET_READERS, Character, Shield, Weapon
from montecarlo.gurps.combat.fighter import Fighter, Tactics
from montecarlo.gurps.gcs.reader import character_in
from montecarlo.gurps.ground.kinds import Ground
from montecarlo.gurps.ground.slips import KNEELING, PRONE, SITTING, STANDING
from montecarlo.gurps.movement.course import Stretch
from montecarlo.gurps.ruling.ruling import Ruling
from montecarlo.gurps.scenarios.crossing import Crossing
from montecarlo.gurps.scenarios.fight import Fight
from montecarlo.gurps.scenarios.march import March
from montecarlo.gurps.scenarios.race.race import Race
from montecarlo.gurps.scenarios.race.racer import Racer
from montecarlo.gurps.scenarios.retreat import Retreat
from montecarlo.gurps.scenarios.ski_run import Bystander, SkiRun, Slope
from montecarlo.gurps.strategic.rules import Leg

SHEET_READERS.append(character_in)

SCENARIOS = (March, Retreat, Fight, Crossing, SkiRun, Race)

__all__ = [
    "KNEELING",
    "PRONE",
    "SITTING",
    "STANDING",
    "Bystander",
    "Character",
    "Crossing",
    "Fight",
    "Fighter",
    "Ground",
    "Leg",
    "March",
    "Race",
    "Racer",
    "Retreat",
    "Ruling",
    "Shield",
    "SkiRun",
    "Slope",
    "Stretch",
    "Tactics",
    "Weapon",
]
