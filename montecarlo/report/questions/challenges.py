"""The changes that might overturn a claim: another reading, assumption, cut-off or way to play."""

import warnings
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

from montecarlo.balance.perturbations import Step, steps_of
from montecarlo.engine.program.equivalence import Equivalence
from montecarlo.errors import InputError, InputWarning, suggest
from montecarlo.findings import phrases
from montecarlo.findings.estimates import Numbers
from montecarlo.params.inventory import Parameter, parameters
from montecarlo.params.names import fold, is_under
from montecarlo.report.study.plan import ResolvedQuestion
from montecarlo.report.study.schema import Challenges
from montecarlo.runner.options import RunOptions
from montecarlo.scenario.base import Scenario, quietly_changed
from montecarlo.tactics.adaptation import Adaptation, Adapted
from montecarlo.tactics.problem import choices_of, shared_key, tactics_of

SWITCHES, ASSUMED, CUT_OFF, TACTICS = KINDS = ("switches", "assumed", "cut-off", "tactics")
# A parameter that the author asks for by its key.
NAMED = "named"
LIFT = 10
_KIND_OF = {"switch": SWITCHES, "assumed": ASSUMED, "limit": CUT_OFF}


class Challenge(NamedTuple):
    kind: str
    # It follows "overturned by".
    words: str
    # A case under this change: the very same scenario if it plays alike, and None if it is forbidden.
    apply: Callable[[Scenario], Adapted | None]


class Asked(NamedTuple):
    kinds: set[str]
    keys: list[str]

    @classmethod
    def of(cls, given: Challenges, scenario: Scenario) -> "Asked":
        names = KINDS if given is True else given or ()
        kinds = {kind for kind in KINDS if fold(kind) in map(fold, names)}
        keys = [name for name in names if fold(name) not in map(fold, KINDS)]
        known = [each.key for each in parameters(scenario)] if keys else []
        for key in keys:
            if not any(is_under(each, key) for each in known):
                hint = suggest(key, [*KINDS, *known])
                raise InputError(f"challenge: {key!r} is no parameter, nor one of {', '.join(KINDS)}. {hint}")
        return cls(kinds, keys)


@dataclass
class Challenger:
    """Makes one question's challenges. What the question itself varies is never among them."""

    resolved: ResolvedQuestion
    numbers: Numbers
    plan: RunOptions
    # The study's best tactics and proofs so far, which its questions often share.
    known: dict[Hashable, Any]

    def challenges(self, asked: Asked) -> Iterator[Challenge]:
        for key, each in self._parameters.items():
            kind = NAMED if self._is_named(each, asked) else _KIND_OF.get(each.kind, "")
            if key in self._choices or not self._is_free(each, asked) or kind not in (*asked.kinds, NAMED):
                continue
            if kind == ASSUMED and str in each.types and each.choices:
                continue  # another ground is another situation, not another guess
            label = self.numbers.label(key)
            if each.kind != "limit":
                for step in _steps(self._holders[key], key):
                    words = f"changing “{label}” from {step.change.replace('→', 'to')}"
                    yield Challenge(kind, words, partial(self._changed, step.overrides, key))
            elif (
                each.in_force
                and (lifted := min(LIFT * each.in_force, each.high or float("inf"))) > each.in_force
            ):
                words = f"lifting the cut-off to {phrases.shown(lifted)} {each.unit}".rstrip()
                yield Challenge(CUT_OFF, words, partial(self._changed, {key: lifted}, key))
        free = [
            key
            for key in self._choices
            if self._is_free(self._parameters[key], asked)
            and (TACTICS in asked.kinds or self._is_named(self._parameters[key], asked))
        ]
        is_best = self.plan.tactics or self.resolved.question.kind == "best_tactics"
        if not free or is_best:
            return
        live = list(dict.fromkeys(key for each in self.resolved.scenarios for key in choices_of(each)))
        if chosen := [key for key in live if key in free]:
            names = dict.fromkeys(f"“{self.numbers.label(shared_key(key))}”" for key in chosen)
            words = "best tactics" if chosen == live else f"best tactics for {phrases.few(names)}"
            yield Challenge(TACTICS, words, partial(self._at_best, tuple(free)))

    def taken_as_given(self, asked: Asked) -> list[str]:
        """The readings and tactics that the study sets for itself, and so are part of its claim."""
        held = [
            shared_key(key)
            for key, each in self._parameters.items()
            if key not in self._varied and not self._is_free(each, asked)
            if (TACTICS if key in self._choices else SWITCHES) in asked.kinds
        ]
        return [self.numbers.label(key) for key in dict.fromkeys(held)]

    def _is_named(self, each: Parameter, asked: Asked) -> bool:
        return any(is_under(each.key, key) or is_under(shared_key(each.key), key) for key in asked.keys)

    def _is_free(self, each: Parameter, asked: Asked) -> bool:
        is_ruled = (each.kind == "switch" or each.key in self._choices) and each.value != each.default
        return each.key not in self._varied and (not is_ruled or self._is_named(each, asked))

    @cached_property
    def _inventories(self) -> list[tuple[Scenario, list[Parameter]]]:
        bases = [self.resolved.base] if self.resolved.question.kind == "compare" else []
        return [(each, parameters(each)) for each in (*bases, *self.resolved.scenarios)]

    @cached_property
    def _parameters(self) -> dict[str, Parameter]:
        return {each.key: each for _, inventory in self._inventories for each in inventory}

    @cached_property
    def _holders(self) -> dict[str, Scenario]:
        return {each.key: scenario for scenario, inventory in self._inventories for each in inventory}

    @cached_property
    def _varied(self) -> set[str]:
        return {
            each.key
            for _, inventory in self._inventories
            for each in inventory
            if each.value != self._parameters[each.key].value
            or any(fold(each.key) == fold(axis) for axis in self.resolved.axes)
        }

    @cached_property
    def _choices(self) -> list[str]:
        keys = (key for scenario, _ in self._inventories for key, _ in tactics_of(scenario))
        return [key for key in dict.fromkeys(keys) if key in self._parameters]

    def _changed(self, overrides: dict[str, Any], key: str, scenario: Scenario) -> Adapted | None:
        inventory = next(
            (its for each, its in self._inventories if each is scenario), self._inventories[0][1]
        )
        if all(each.key != key for each in inventory):
            return Adapted(scenario)
        if (changed := quietly_changed(scenario, overrides)) is None:
            return None
        game = self.plan.tactics.game if self.plan.tactics else lambda each: each
        if self.resolved.question.kind in ("best_tactics", "sensitivity"):
            return Adapted(changed)  # these play more than the scenario as it stands
        proof = self._once(("proof", repr(self.plan.tactics)), scenario, lambda: Equivalence(game(scenario)))
        return Adapted(scenario if proof.holds_for(game(changed)) else changed)

    def _at_best(self, free: Sequence[str], scenario: Scenario) -> Adapted:
        if not (keys := [key for key in choices_of(scenario) if key in free]):
            return Adapted(scenario)
        if not scenario.tactics_goal():
            raise InputError("The scenario has no tactics_goal, to say what its characters want.")
        adapt = Adaptation.of({"choose": keys}, "auto", self.plan.seed, None)
        with warnings.catch_warnings(action="ignore", category=InputWarning):
            found: Adapted = self._once((*keys, self.plan.seed), scenario, lambda: adapt(scenario))
        return found

    def _once(self, what: Hashable, scenario: Scenario, make: Callable[[], Any]) -> Any:
        key = (what, type(scenario), scenario.model_dump_json())
        if key not in self.known:
            self.known[key] = make()
        return self.known[key]


def _steps(scenario: Scenario, key: str) -> list[Step]:
    try:
        return [step for step in steps_of(scenario, [key]) if key in step.overrides]
    except InputError:  # it is neither a number nor a switch
        return []
