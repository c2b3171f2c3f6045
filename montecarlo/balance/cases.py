"""Turns `over=` and named variants into labelled cases, each a scenario or the reason why there is none."""

import math
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice, product
from os import PathLike, fspath
from typing import Any

import numpy as np

from montecarlo.errors import InputError, MaskedOverrideWarning, UnknownKeyError
from montecarlo.findings import phrases
from montecarlo.findings.estimates import VARIANT, CaseKey
from montecarlo.params.fields import FieldType, field_at
from montecarlo.params.leftovers import RosterRow, warn_of_filled_blanks
from montecarlo.params.names import fold
from montecarlo.scenario import Params, Scenario

MAX_CELLS = 10_000


@dataclass(frozen=True)
class Case:
    overrides: dict[str, Any]
    # For each key, what stands for its value in a table: a number, a flag or a few words.
    labels: dict[str, Any]
    scenario: Scenario | None
    # Why there is no scenario.
    error: InputError | None = None

    @property
    def key(self) -> CaseKey:
        return tuple(self.labels.values())

    @property
    def reason(self) -> str:
        return "" if self.error is None else phrases.one_line(self.error)


def cases_of(
    scenario: Scenario,
    over: Mapping[str, Any],
    variants: Mapping[str, Mapping[str, Any]] | None = None,
    for_every: Mapping[str, Any] | None = None,
) -> list[Case]:
    """Every combination, the last key changing fastest. Named `variants` are one more axis, the last."""
    if not isinstance(over, Mapping) or not (over or variants) or not all(isinstance(k, str) for k in over):
        raise InputError(f"over names parameters and their values, as in {{'pace': [3, 4]}}, not {over!r}.")
    for_every = {} if for_every is None else for_every
    if not isinstance(for_every, Mapping) or not all(isinstance(key, str) for key in for_every):
        raise InputError(
            f"for_every is written like over, as in {{'character.st': [8, 12]}}, not {for_every!r}."
        )
    axes: dict[str, list[tuple[Any, dict[str, Any]]]] = {}
    varied: dict[str, str] = {}
    for source, given in (("over", over), ("for_every", for_every)):
        for key, values in given.items():
            keys = keys_in(type(scenario), key)
            for each in keys:
                if fold(each) in varied:
                    raise InputError(
                        f"{source}: It varies {each!r}, which `{varied[fold(each)]}` does. Keep one."
                    )
                varied[fold(each)] = source
            axes[key] = [
                (label, dict.fromkeys(keys, value)) for label, value in _axis(scenario, keys[0], values)
            ]
    for name, changes in (variants or {}).items():
        if twice := set(map(fold, changes)) & varied.keys():
            key = min(twice)
            raise InputError(f"variants.{name}: It sets {key!r}, which `{varied[key]}` varies. Keep one.")
        axes.setdefault(VARIANT, []).append((name, dict(changes)))
    if (count := math.prod(map(len, axes.values()))) > MAX_CELLS:
        raise InputError(f"That makes {count:,} combinations, and the limit is {MAX_CELLS:,}. Give fewer.")
    made = []
    for choice in product(*axes.values()):
        labels = {key: label for key, (label, _) in zip(axes, choice, strict=True)}
        layers = [changes for _, changes in choice]
        # A variant may replace a whole group, of which an axis then changes a part.
        layers = [layers[-1], *layers[:-1]] if variants else layers
        with warnings.catch_warnings(record=True, action="always") as raised:
            case = case_of(scenario, {key: each[key] for each in layers for key in each}, labels)
        made.append((case, {str(each.message): each.message for each in raised}))
    _warn_again([(case, raised) for case, raised in made if case.scenario is not None])
    return [case for case, _ in made]


def keys_in(model: type[Params], key: str) -> list[str]:
    """An axis may set several keys alike, as "a.dx, b.dx" does. A table's names may hold commas too."""
    keys = [each.strip() for each in key.split(",")]
    return keys if keys[1:] and all(field_at(model, each.partition(".")[0]) for each in keys) else [key]


def case_of(scenario: Scenario, overrides: Mapping[str, Any], labels: Mapping[str, Any]) -> Case:
    """A misspelt key is raised, since no value for it could be right."""
    try:
        return Case(dict(overrides), dict(labels), scenario.replace(overrides))
    except UnknownKeyError:
        raise
    except InputError as error:
        return Case(dict(overrides), dict(labels), None, error)


def axes_of(cases: Sequence[Case]) -> dict[str, list[Any]]:
    return {key: list(dict.fromkeys(case.labels[key] for case in cases)) for key in cases[0].labels}


def _warn_again(made: Sequence[tuple[Case, Mapping[str, Any]]]) -> None:
    """A varied key that has no effect in only some cases is a finding, and no slip."""
    for words, warning in {words: each for _, raised in made for words, each in raised.items()}.items():
        key = warning.key if isinstance(warning, MaskedOverrideWarning) else None
        # One value may be the scenario's own, which is no change and so never warns.
        if len({case.labels.get(key or "") for case, raised in made if words not in raised}) < 2:
            warnings.warn(warning, stacklevel=4)


def label_columns(cells: Sequence[Case], taken: Collection[str]) -> dict[str, str]:
    """Each key's column in a table that has these others."""
    return {key: f"{key} (parameter)" if key in taken else key for key in cells[0].labels}


@contextmanager
def each_warning_once() -> Iterator[None]:
    """A hundred cells with the same fault should say so once."""
    try:
        with warnings.catch_warnings(record=True) as raised:
            yield
    finally:
        for warning in {(each.category, str(each.message)): each.message for each in raised}.values():
            warnings.warn(warning, stacklevel=4)


def _axis(scenario: Scenario, key: str, given: Any) -> list[tuple[Any, Any]]:
    if isinstance(given, Mapping):
        pairs = [(phrases.label(_plain(label)), _plain(value)) for label, value in given.items()]
    else:
        values = [_plain(value) for value in islice(_listed(scenario, key, given), MAX_CELLS + 1)]
        pairs = [(phrases.label(value), value) for value in values]
    if not pairs:
        raise InputError(f"There are no values to try for {key}. Give at least one.")
    if len(pairs) > MAX_CELLS:
        raise InputError(f"{key} has more than {MAX_CELLS:,} values, which is the limit. Take bigger steps.")
    return _told_apart(pairs)


def _listed(scenario: Scenario, key: str, given: Any) -> Iterable[Any]:
    if isinstance(given, str | PathLike):
        return _roster(field_at(type(scenario), key), fspath(given)) or [given]
    if isinstance(given, Set):
        return sorted(
            given, key=lambda value: (0, value) if isinstance(value, int | float) else (1, str(value))
        )
    if isinstance(given, np.ndarray):
        return np.atleast_1d(given)
    return given if isinstance(given, Iterable) and not isinstance(given, Params) else [given]


def _roster(field: FieldType | None, text: str) -> list[Any]:
    """The members that a file stands for, each whole, so that none inherits from the one he replaces."""
    if field is None or field.group is None or str in field.leaves:
        return []
    found = field.group.from_text(text)
    if not isinstance(found, list | tuple):
        return []
    rows = [(row, list(row)) for row in found if isinstance(row, RosterRow)]
    warn_of_filled_blanks(field.group, field.default, rows)
    fresh = field.default.replace if isinstance(field.default, Params) else lambda row: field.group(**row)
    return [fresh(member) if isinstance(member, Mapping) else member for member in found]


def _plain(value: Any) -> Any:
    value = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
    # np.arange(0.1, 0.4, 0.1) holds 0.30000000000000004.
    return float(f"{value:.15g}") if isinstance(value, float) else value


def _told_apart(pairs: list[tuple[Any, Any]]) -> list[tuple[Any, Any]]:
    """A number or name given twice is tried once. Other values with the same label are numbered."""
    seen: dict[str, int] = {}
    kept = []
    for label, value in pairs:
        words = phrases.shown(label)
        seen[words] = seen.get(words, 0) + 1
        if seen[words] == 1:
            kept.append((label, value))
        elif label is not value or (label, value) not in kept:
            kept.append((f"{words} ({seen[words]})", value))
    return kept
