# isort: skip_file
from .character.character import Character as Character, Shield as Shield, Weapon as Weapon
from .combat.fighter import Fighter as Fighter, Tactics as Tactics
from .ground.kinds import Ground as Ground
from .ground.slips import KNEELING as KNEELING, PRONE as PRONE, SITTING as SITTING, STANDING as STANDING
from .movement.course import Stretch as Stretch
from .rolls import quick_contest as quick_contest, success_roll as success_roll
from .ruling.ruling import Ruling as Ruling, RulingOdds as RulingOdds
from .scenarios.crossing import Crossing as Crossing
from .scenarios.fight import Fight as Fight
from .scenarios.journey.journey import Journey as Journey
from .scenarios.march import March as March
from .scenarios.race.race import Race as Race
from .scenarios.race.racer import Racer as Racer
from .scenarios.retreat import Retreat as Retreat
from .scenarios.ski_run import Bystander as Bystander, SkiRun as SkiRun
from .movement.piste import Slope as Slope
from .strategic.rules import Leg as Leg
