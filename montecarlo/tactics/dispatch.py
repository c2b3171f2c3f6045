"""Chooses between solving for the best tactics and searching for them."""

from collections.abc import Mapping
from typing import Any

from montecarlo.engine.exact.budget import DEFAULT_MAX_GAME_STATES
from montecarlo.errors import NotSolvableError, TooBigError
from montecarlo.scenario.base import Scenario
from montecarlo.tactics.perfect_play import PerfectPlay
from montecarlo.tactics.play import Play
from montecarlo.tactics.problem import Problem
from montecarlo.tactics.search import FoundPlay

FOUND = "These are the best tactics that a search found, not the best possible."


def best_play(
    scenario: Scenario, arguments: Mapping[str, Any], method: str, seed: int, max_states: int | None
) -> Play:
    """`arguments` say who chooses and what for. "sample" searches, and "auto" does if it cannot solve."""
    problem, why = Problem.of(scenario, arguments), ""
    if method != "sample":
        try:
            return PerfectPlay(problem, max_states or DEFAULT_MAX_GAME_STATES)
        except TooBigError:
            if method == "exact":
                raise
            why = " The scenario is too big to solve for them."
        except NotSolvableError as error:
            if method == "exact":
                raise NotSolvableError(f"{error} Use the method 'auto' or 'sample' to search.") from None
            why = f" {error}"
    play = FoundPlay(problem, seed)
    play.notes = (FOUND + why, *play.notes)
    return play
