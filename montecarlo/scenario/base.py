"""The `Scenario` base class, and its warning about overrides that have no effect."""

import warnings
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, ClassVar, Self

from pydantic import ConfigDict, model_validator

from montecarlo.engine.language.column import Column, Value
from montecarlo.engine.language.roller import Roller
from montecarlo.engine.language.state import State
from montecarlo.engine.program.equivalence import Equivalence
from montecarlo.engine.program.metrics import UNFINISHED
from montecarlo.engine.program.rules import Metric
from montecarlo.errors import InputError, InputWarning, MaskedOverrideWarning
from montecarlo.params.fields import field_at, fields_of
from montecarlo.params.inventory import masks_of, value_at
from montecarlo.params.model import Countable, Params, members
from montecarlo.params.names import fold
from montecarlo.params.overrides import flattened

DEFAULT_STEP_LIMIT = 1000
_KEYS_OF_FILES = ("scenario", "format", "house_rules")


class Scenario(Params):
    """A situation to simulate: parameters, and rules written once over columns of trials.

    Give it `start`, `step`, `finished` and `metrics`. docs/guide/own-scenario.md is the guide.
    """

    # Lets a value with no type reach the friendlier check below.
    model_config = ConfigDict(ignored_types=(int, float, str))

    # The name in files and on the command line. A class that sets none goes by its own name.
    scenario_name: ClassVar[str] = "Scenario"
    # What a story calls one step.
    step_name: ClassVar[str] = "step"
    # The keys of the parameters that matter most: `explore` shows them first, and a report by each finding.
    main_parameters: ClassVar[tuple[str, ...]] = ()
    # Advice for when the exact method refuses. With none, the solver works some out from the rules.
    to_shrink: ClassVar[str] = ""

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        super().__pydantic_init_subclass__(**options)
        for name, value in vars(cls).items():
            if (
                isinstance(value, int | float | str)
                and not name.startswith("_")
                and name not in cls.__class_vars__
            ):
                raise InputError(
                    f"A parameter needs its type: write `{name}: {type(value).__name__} = {value!r}`."
                )
        if "scenario_name" not in cls.__dict__:
            cls.scenario_name = cls.__name__
        for name in cls.model_fields:
            if name in _KEYS_OF_FILES or (name in vars(Scenario) and not name.startswith("_")):
                raise InputError(
                    f"{cls.__name__} cannot have a parameter called {name!r}: the name is taken."
                )

    def start(self, dice: Roller) -> Mapping[str, Any]:
        """The state before the first step: whole numbers, True or False, and Counters, by name.

        Values may be rolled, and may be grouped in dicts and lists.
        """
        raise self._missing("start(self, dice)", 'return {"hp": 10}')

    def step(self, s: State, dice: Roller) -> None:
        """Play one step, by changing `s`. It touches only the trials that are still going."""
        raise self._missing("step(self, s, dice)", 's.hp -= dice.roll("1d", "damage")')

    def finished(self, s: State) -> Column | bool:
        """Whether a trial is over. It is asked before the first step and after each."""
        raise self._missing("finished(self, s)", "return s.hp <= 0")

    def metrics(self, s: State) -> Mapping[str, Metric | Value]:
        """What to report of a trial's last state, the most telling first."""
        raise self._missing("metrics(self, s)", 'return {"rounds": s.steps}')

    def timelines(self, s: State) -> Mapping[str, Metric | Value]:
        """What is worth following step by step. Any metric can be followed too."""
        return {}

    def step_limit(self) -> int:
        """The step after which a trial is cut off, and counted as `unfinished`."""
        return DEFAULT_STEP_LIMIT

    def stage(self, step: int) -> Hashable:
        """What sets this step (from 0) apart, such as the leg of a route. The step reads it as `s.stage`.

        It is a plain Python value, so `if` works on it. Steps with equal stages are prepared once.
        """
        return None

    def moment(self, step: int) -> str:
        """What a story calls this step (from 0)."""
        return f"{self.step_name} {step + 1}"

    def tactics_goal(self) -> Mapping[str, Any]:
        """What side a wants, as `best_tactics`' keywords: `{"maximize": "wins"}`. Side b wants to spoil it.

        The key "then_minimize" names a metric that settles ties.
        """
        return {}

    def notes(self) -> Sequence[str]:
        """Sentences to show with every result, such as the traits that no rule uses."""
        return ()

    def replace(self, changes: Mapping[str, Any]) -> Self:
        """A copy with overrides such as `{"character.ht": 12}`. Tables merge; lists and names replace."""
        changed = super().replace(changes)
        warn_of_masked_changes(self, changed, changes)
        return changed

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_"):
            raise InputError(
                f"A scenario is frozen. For a changed copy, write scenario.replace({{{name!r}: ...}}). "
                f"In a step, keep what changes in the state: `s.{name} = ...`."
            )
        super().__setattr__(name, value)

    @model_validator(mode="after")
    def _refuse_counts_of_lone_characters(self) -> Self:
        for field in fields_of(type(self)).values():
            held = () if field.takes_one and field.takes_list else members(getattr(self, field.name))
            if any(isinstance(each, Countable) and each.count != 1 for each in held):
                advice = "List each of them" if field.takes_list else "This takes one character"
                raise InputError(f"{field.name}.count: {advice}. A count is for a side or a party.")
        return self

    def _tactic(self, key: str) -> tuple[Any, tuple[Any, ...]]:
        """The value of a `Tactic` parameter, and the options that its type lists."""
        field = field_at(type(self), key) if isinstance(key, str) else None
        if field is None or not field.is_tactic:
            raise InputError(
                f"dice.decide takes the key of a parameter that is a Tactic, and {key!r} is none. Declare "
                "it like `holds: mc.Tactic[bool] = False`."
            )
        return value_at(self, key), field.choices or ((False, True) if bool in field.leaves else ())

    def _cut_off_share(self, metric: str, shares: Mapping[str, float]) -> float:
        """The most that playing on could move a chance. `shares` has those that hold in unfinished trials."""
        return shares[UNFINISHED]

    def _missing(self, signature: str, example: str) -> InputError:
        return InputError(f"{self.scenario_name} needs a method `def {signature}:`, for example `{example}`.")


def warn_of_masked_changes(before: Scenario, after: Scenario, changes: Mapping[str, Any]) -> None:
    """Only of values that `changes` name. Those that come with a sheet, or follow another, nobody set."""
    flat = flattened(type(after), changes)
    wholes = {key: value for key, value in flat.items() if _is_whole(after, key, value)}
    named = {_for_any_member(key) for key in flat.keys() - wholes.keys()}
    if named and wholes:
        # A change to a new character is measured from him, and not from the one he replaces.
        before = quietly_changed(before, wholes) or before
    for key, old, masks in _suspects(before, after, ""):
        undone = quietly_changed(after, {key: old}) if _for_any_member(key) in named else None
        # ST may be masked as a source of HP and still set the damage, so the rules themselves decide.
        with suppress(InputError):
            if undone is not None and Equivalence(after).holds_for(undone):
                given = f"{' and '.join(masks)} {'is' if len(masks) == 1 else 'are'} given outright"
                warnings.warn(
                    MaskedOverrideWarning(f"Setting {key} has no effect here: {given}.", key), stacklevel=3
                )


def quietly_changed(scenario: Scenario, changes: Mapping[str, Any]) -> Scenario | None:
    """A copy that nobody asked for, so it warns of nothing. None if the rules forbid it."""
    with suppress(InputError), warnings.catch_warnings(action="ignore", category=InputWarning):
        return Params.replace(scenario, changes)
    return None


def _is_whole(scenario: Scenario, key: str, value: Any) -> bool:
    field = field_at(type(scenario), key)
    return field is not None and field.group is not None and not isinstance(value, Mapping)


def _for_any_member(key: str) -> tuple[str, ...]:
    return tuple(fold(part) for part in key.split(".") if not part.isdecimal())


def _suspects(before: Any, after: Any, prefix: str) -> Iterator[tuple[str, Any, list[str]]]:
    if before is after:
        return
    if isinstance(before, tuple) and isinstance(after, tuple) and len(before) == len(after):
        for number, pair in enumerate(zip(before, after, strict=True), start=1):
            yield from _suspects(*pair, f"{prefix}{number}.")
    elif isinstance(after, Params) and type(before) is type(after):
        for name in type(after).model_fields:
            old, new = getattr(before, name), getattr(after, name)
            masks = [prefix + outright for outright in masks_of(after, name)]
            if masks and old != new:
                yield prefix + name, old, masks
            yield from _suspects(old, new, f"{prefix}{name}.")
