"""The rules of low and narrow places, for any scenario that has them. Sizes are in feet."""

from fractions import Fraction
from typing import Literal

from montecarlo.adnd.character import Arm, Stats
from montecarlo.adnd.lengths import exact
from montecarlo.adnd.rules import Posture, TightRules
from montecarlo.scenario import Scenario

Dimension = Literal["width", "height"]
UPRIGHT, STOOPING, CRAWLING, PRONE = range(4)
POSTURE_WORDS = ("upright", "stooping", "on hands and knees", "prone")
# What must come off, each step including the one before.
NOTHING, PACK, ARMOUR, NO_WAY = range(4)


class TightPlaces(Scenario):
    """The rules of tight places. Each method is one rule, so that a subclass can replace just that one."""

    rules: TightRules = TightRules()

    def posture(self, who: Stats, ceiling: Fraction) -> int:
        share = ceiling / who.height
        if share <= exact(self.rules.prone_at):
            return PRONE
        if share < exact(self.rules.crawl_under):
            return CRAWLING
        return STOOPING if share < exact(self.rules.stoop_under) else UPRIGHT

    def effects(self, posture: int) -> Posture:
        return (Posture(), self.rules.stooping, self.rules.crawling, self.rules.prone)[posture]

    def room_needed(self, who: Stats, dimension: Dimension, shed: int = NOTHING) -> Fraction:
        """The least width or height that lets him by, once he has taken off what `shed` says."""
        room = exact(who.race.tunnel_width if dimension == "width" else who.race.tunnel_height)
        room += exact(who.character.girth)
        if shed < PACK:
            room += exact(who.character.pack)
        if shed < ARMOUR and (dimension == "width" or self.rules.armour_widens == "both"):
            room += exact(who.armour.widens)
        return room

    def must_shed(self, who: Stats, dimension: Dimension, size: Fraction) -> int:
        """The least that he must take off to pass, or NO_WAY."""
        enough = (shed for shed in (NOTHING, PACK, ARMOUR) if size >= self.room_needed(who, dimension, shed))
        return next(enough, NO_WAY) if size > 0 else NO_WAY

    def serves(self, who: Stats, arm: Arm, dimension: Dimension, size: Fraction) -> bool:
        """Whether this width or height lets him use the weapon. Both must."""
        if dimension == "height" and arm.barred_crawling and self.posture(who, size) >= CRAWLING:
            return False
        return arm.space <= size
