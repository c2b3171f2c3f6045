"""What the exact solution and the search both give."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from montecarlo.policy.policy import Policy
from montecarlo.scenario.base import Scenario
from montecarlo.tactics.problem import Problem, playing
from montecarlo.tactics.visits import Visits

# Tactics are found on other dice than any run with the user's seed, so that a run is a fair check of them.
OWN_SEEDS = 1 << 130


def can_judge(options: Sequence[Any]) -> bool:
    """An option that stands for whichever of the others suits would make them all look useless."""
    return "best" not in options and None not in options


class Verdict(NamedTuple):
    """Of one choice's options: any that is right whenever it is open, and those that are never right."""

    dominant: tuple[Any, ...]
    dominated: tuple[Any, ...]


class RuleOfThumb(NamedTuple):
    tactics: dict[str, Any]
    # For each side, how much of the goal it gives up, against the other side's best reply.
    losses: Mapping[int, float]
    keeps_limits: bool = True
    # What it adds to the metric that settles ties.
    delay: float = 0.0

    def written(self, *, tall: bool = False) -> list[str]:
        """A line of TOML for each key. If `tall`, a list of conditions has a line for each."""
        lines = []
        for key, tactic in self.tactics.items():
            rules = Policy.of(tactic).rules
            listed = "".join(f"  {rule},\n" for rule in rules)
            value = f"[\n{listed}]" if tall and len(rules) > 1 else Policy.of(tactic)
            # In quotes, a dotted key cannot clash with a [table] of the file.
            lines.append(f"{json.dumps(key) if tall and '.' in key else key} = {value}")
        return lines


class Play(ABC):
    problem: Problem
    # The scenario, playing these tactics.
    variant: Scenario
    # The exact means of the goal's metrics under perfect play. None for tactics found by a search.
    means: Mapping[str, float] | None = None
    notes: tuple[str, ...] = ()

    @property
    @abstractmethod
    def fixed(self) -> Mapping[str, Any]:
        """The changes that make the best fixed tactic, if that is neither the given one nor the best."""

    @property
    def fixed_variant(self) -> Scenario:
        return playing(self.problem.scenario, self.fixed)

    @property
    @abstractmethod
    def visits(self) -> Mapping[str, Visits]: ...

    @property
    @abstractmethod
    def rule_of_thumb(self) -> RuleOfThumb: ...

    @property
    @abstractmethod
    def verdicts(self) -> Mapping[str, Verdict]: ...
