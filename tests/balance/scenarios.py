"""Scenarios whose odds can be worked out on paper."""

from typing import Literal

import montecarlo as mc


class Throw(mc.Scenario):
    """One d100 against `chance`, so that `hit` has a chance of exactly that many percent."""

    chance: int = mc.param(30, "The percent chance of a hit", low=0, high=100)
    prize: int = mc.param(10, "What a hit pays")
    colour: int = mc.param(1, "No rule reads this", kind="assumed")
    ties_hit: bool = mc.param(True, "Whether a roll equal to the chance hits", kind="switch")
    bonuses: tuple[int, ...] = (0, 0)
    rate: float = 1.5
    style: Literal["plain", "double", "triple"] = "plain"
    patience: int = mc.param(5, "A cut-off", kind="limit")

    def start(self, dice):
        roll = dice.roll("d%", "throw") - self.bonuses[1]
        return {"hit": roll <= self.chance if self.ties_hit else roll < self.chance, "sum": mc.Counter()}

    def step(self, s, dice):
        s.sum += s.hit * self.prize

    def finished(self, s):
        return s.steps >= 1

    def metrics(self, s):
        times = 1 + ("plain", "double", "triple").index(self.style)
        return {
            "hit": s.hit,
            "pay": mc.Metric(s.sum * times, "the pay", caveat="Misses count as 0."),
            "squared": s.sum * s.sum,
        }


class Walk(mc.Scenario):
    """Adds up dice to a goal. A far goal has many states."""

    goal: int = 3

    def start(self, dice):
        return {"total": 0}

    def step(self, s, dice):
        s.total += dice.roll("1d", "stride")

    def finished(self, s):
        return s.total >= self.goal

    def metrics(self, s):
        return {"strides": s.steps}

    def step_limit(self):
        return self.goal


class Hero(mc.Params):
    name: str = ""
    skill: int = 30
    luck: int = 0

    @classmethod
    def from_text(cls, text):
        return [{"name": "Ann", "skill": 10}, {"name": "Bob", "skill": 20}, {"name": "Bob", "skill": 40}]


class Trial(Throw):
    hero: Hero = Hero()

    def start(self, dice):
        return {"hit": dice.roll("d%", "throw") <= self.hero.skill + self.hero.luck, "sum": mc.Counter()}
