"""What the exact solution and the search both give."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from montecarlo.scenario.base import Scenario
from montecarlo.tactics.problem import Problem
from montecarlo.tactics.visits import Visits

# Tactics are found on other dice than any run with the user's seed, so that a run is a fair check of them.
OWN_SEEDS = 1 << 130


def can_judge(options: Sequence[Any]) -> bool:
    """An option that stands for whichever of the others suits would make them all look useless."""
    return "best" not in options and None not in options


class Verdict(NamedTuple):
    """Of one choice's options: any that is right whenever it is open, and those that are never right."""

    dominant: tuple[Any, ...]
    useless: tuple[Any, ...]


class RuleOfThumb(NamedTuple):
    tactics: dict[str, Any]
    # For each side, how much of the goal it gives up, against the other side's best reply.
    losses: Mapping[int, float]
    keeps_limits: bool = True


class Play(ABC):
    problem: Problem
    # The scenario, playing these tactics.
    variant: Scenario
    # The exact means of the goal's metrics under perfect play. None for tactics found by a search.
    means: Mapping[str, float] | None = None
    notes: tuple[str, ...] = ()

    @property
    @abstractmethod
    def visits(self) -> Mapping[str, Visits]: ...

    @property
    @abstractmethod
    def rule_of_thumb(self) -> RuleOfThumb: ...

    @property
    @abstractmethod
    def verdicts(self) -> Mapping[str, Verdict]: ...
