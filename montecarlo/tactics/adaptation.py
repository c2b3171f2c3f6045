"""The option `tactics="best"`: replaces a scenario by the one that plays its best tactics."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from montecarlo.errors import InputError, InputWarning, suggest
from montecarlo.params.names import fold, is_under
from montecarlo.scenario.base import Scenario
from montecarlo.tactics.cautions import cautions
from montecarlo.tactics.dispatch import best_play
from montecarlo.tactics.problem import ARGUMENTS, Problem, shared_key

_OWN_OPTIONS = ("method", "max_states")


class Adapted(NamedTuple):
    scenario: Scenario
    # What any table of such cases must say; the doubts among that; and the tactics, if they are short.
    notes: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()
    written: str = ""


@dataclass(frozen=True)
class Adaptation:
    arguments: Mapping[str, Any]
    method: str
    seed: int
    max_states: int | None
    # The first scenario adapted, which is a comparison's base, and the latest.
    _known: list[tuple[Scenario, Adapted]] = field(default_factory=list, compare=False, repr=False)

    @classmethod
    def of(cls, given: Any, method: str, seed: int, max_states: int | None) -> "Adaptation":
        """Unless the run must be exact, tactics are solved for where they can be, even for a sampled run."""
        if isinstance(given, str) and fold(given) == "best":
            given = {}
        if not isinstance(given, Mapping):
            raise InputError(
                "tactics is 'best', or the arguments of best_tactics, as in {'choose': 'pace', 'maximize': "
                f"'in_time'}}, not {given!r}. Tactics written by hand go in the scenario's own parameters."
            )
        for name in given.keys() - {*ARGUMENTS, *_OWN_OPTIONS}:
            raise InputError(f"tactics takes no {name!r}. {suggest(str(name), [*ARGUMENTS, *_OWN_OPTIONS])}")
        return cls(
            {name: value for name, value in given.items() if name in ARGUMENTS},
            given.get("method") or ("exact" if method == "exact" else "auto"),
            seed,
            given.get("max_states") or max_states,
        )

    def __call__(self, scenario: Scenario) -> Adapted:
        for known, adapted in self._known:
            if known == scenario:
                return adapted
        play = best_play(scenario, self.arguments, self.method, self.seed, self.max_states)
        problem, doubts = play.problem, tuple(cautions(play))
        who = "Both sides play their" if len(problem.sides) > 1 else "This is with the"
        how = f"{who} best tactics, for {problem.goal}." if problem.choices else "No choice comes up here."
        found = {} if play.means else play.rule_of_thumb.written()
        written = f"The tactics found are {'; '.join(found)}." if found else ""
        self._known[1:] = [(scenario, Adapted(play.variant, (how, *play.notes, *doubts), doubts, written))]
        return self._known[-1][1]

    def game(self, scenario: Scenario) -> Scenario:
        """With its choices open. Two such that are equivalent have the same best tactics."""
        return Problem.of(scenario, self.arguments).game

    def warn_of_overridden(self, scenario: Scenario, keys: Iterable[str]) -> None:
        chosen = Problem.of(scenario, self.arguments).choices
        for key in dict.fromkeys(keys):
            if any(is_under(key, choice) or is_under(key, shared_key(choice)) for choice in chosen):
                warnings.warn(
                    f"{key} is a choice, so the best tactics replace the value that you give it. To hold it "
                    "fixed, list the other choices in tactics={'choose': [...], 'against': [...]}.",
                    InputWarning,
                    stacklevel=4,
                )
