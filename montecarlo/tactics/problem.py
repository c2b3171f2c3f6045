"""Which choices are to be made, by whom, and for what."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from montecarlo.engine.ir.record import Decision
from montecarlo.engine.program.metrics import MetricInfo, metrics_of
from montecarlo.engine.program.program import program_of
from montecarlo.errors import InputError, suggest
from montecarlo.params.fields import fields_of
from montecarlo.params.model import Params, of_layers
from montecarlo.params.names import is_under
from montecarlo.policy.policy import Policy
from montecarlo.scenario.base import Scenario
from montecarlo.tactics.goal import Goal

ARGUMENTS = ("choose", "against", "maximize", "minimize", "at_most", "at_least")


def tactics_of(group: Params, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The key and value of every Tactic parameter."""
    for field in fields_of(type(group)).values():
        key, value = prefix + field.name, getattr(group, field.name)
        if field.is_tactic:
            yield key, value
        elif isinstance(value, Params):
            yield from tactics_of(value, f"{key}.")
        elif field.group and isinstance(value, tuple):
            for number, member in enumerate(value, start=1):
                yield from tactics_of(member, f"{key}.{number}.") if isinstance(member, Params) else ()


def playing(scenario: Scenario, tactics: Mapping[str, Any]) -> Scenario:
    return of_layers(scenario, [tactics])


def opened(scenario: Scenario, keys: Sequence[str] | None = None) -> Scenario:
    """The scenario with these choices, or all, left to the solver."""
    tactics = {key: Policy.of(value) for key, value in tactics_of(scenario) if keys is None or key in keys}
    return playing(scenario, {key: replace(policy, is_open=True) for key, policy in tactics.items()})


def choices_of(scenario: Scenario) -> dict[str, Decision]:
    """The choices that can come up, under any tactics."""
    return _live(opened(scenario)) if any(tactics_of(scenario)) else {}


def _live(scenario: Scenario) -> dict[str, Decision]:
    program, found = program_of(scenario), dict[str, Decision]()
    for trace in (program.start, *program.steps):
        for decision in trace.record.decisions:
            if decision.node is not None and not decision.node.is_constant:
                found.setdefault(decision.key, decision)
    return found


def shared_key(key: str) -> str:
    """The key that sets this choice for every member of a list."""
    return re.sub(r"\.\d+(?=\.)", "", key)


@dataclass(frozen=True, eq=False)
class Problem:
    scenario: Scenario
    # The same, with the choices open.
    game: Scenario
    metrics: Mapping[str, MetricInfo]
    goal: Goal
    choices: Mapping[str, Decision]
    # For each choice: 1 if it pursues the goal, and -1 if it opposes it.
    signs: Mapping[str, int]

    @classmethod
    def of(cls, scenario: Scenario, arguments: Mapping[str, Any]) -> "Problem":
        """From the arguments of `best_tactics`."""
        for name in arguments.keys() - set(ARGUMENTS):
            raise InputError(f"Best tactics take no {name!r}. {suggest(str(name), ARGUMENTS)}")
        given = {name: value for name, value in arguments.items() if value is not None}
        if not isinstance(scenario, Scenario):
            program_of(scenario)
        keys = [key for key, _ in tactics_of(scenario)]
        if not keys:
            raise InputError(
                f"{scenario.scenario_name} leaves no choice to a character. A rule offers one with "
                "dice.decide and a parameter that is an mc.Tactic."
            )
        ours, theirs = (_matching(name, given.pop(name, ()), keys) for name in ("choose", "against"))
        if both := [key for key in ours if key in theirs]:
            raise InputError(f"{both[0]} is in both `choose` and `against`. Each choice is one side's.")
        game = opened(scenario, [*ours, *theirs] if ours else None)
        choices, metrics = _live(game), metrics_of(game)
        has_aim, own = "maximize" in given or "minimize" in given, scenario.tactics_goal()
        goal = Goal.of(metrics, given if has_aim else {**own, **given})
        if ours and (has_aim or theirs):
            signs = {key: 1 if key in ours else -1 for key in choices}
        else:
            signs = {key: -1 if key in theirs or each.side == "b" else 1 for key, each in choices.items()}
        if has_aim and not ours and own:
            signs = _aligned(signs, goal, Goal.of(metrics, own), theirs)
        sides = {each.side for key, each in choices.items() if key in ours or not ours}
        if not has_aim and sides == {"b"}:
            goal = replace(goal.reversed(), limits=Goal.of(metrics, {**own, **given}).limits if given else ())
            signs = {key: -1 if key in theirs else 1 for key in choices}
        if signs.keys() != choices.keys() or not ours:
            game = opened(scenario, list(signs))
        return cls(scenario, game, metrics, goal, {key: choices[key] for key in signs}, signs)

    def changes(self, tactics: Mapping[str, Any]) -> dict[str, Any]:
        """Those of these tactics that the scenario does not play already. A key may be a whole side's."""
        given = [(key, Policy.of(tactic)) for key, tactic in tactics_of(self.scenario)]
        return {
            name: tactic
            for name, tactic in tactics.items()
            if any(policy != Policy.of(tactic) for key, policy in given if name in (key, shared_key(key)))
        }

    @property
    def sides(self) -> list[int]:
        return sorted(set(self.signs.values()), reverse=True)


def _aligned(signs: dict[str, int], goal: Goal, own: Goal, theirs: Sequence[str]) -> dict[str, int]:
    """A goal that side b would want is side b's. One that neither side cares for is side a's alone."""
    agreement = sum(weight * own.weights.get(name, 0) for name, weight in goal.weights.items())
    if theirs or not agreement:
        return {key: sign for key, sign in signs.items() if sign > 0 or key in theirs}
    return signs if agreement > 0 else {key: -sign for key, sign in signs.items()}


def _matching(name: str, wanted: Any, keys: Sequence[str]) -> list[str]:
    """Each key names a choice, or a group of them such as "a" or "a.tactics"."""
    wanted = [wanted] if isinstance(wanted, str) else wanted
    if not isinstance(wanted, Sequence) or not all(isinstance(each, str) for each in wanted):
        raise InputError(f"`{name}` takes the key of a choice, or a list of them, as in {keys[0]!r}.")
    found = []
    for each in wanted:
        if not (own := [key for key in keys if is_under(key, each) or is_under(shared_key(key), each)]):
            hint = suggest(each, dict.fromkeys(map(shared_key, keys)))
            raise InputError(f"{each!r} is not a choice of this scenario. {hint}")
        found += own
    return list(dict.fromkeys(found))
