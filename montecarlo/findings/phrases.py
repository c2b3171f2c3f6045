"""Formats estimates, lists and values for use in sentences."""

import math
import re
from collections.abc import Iterable, Mapping
from os import PathLike, fspath
from typing import Any

from montecarlo.engine.program.metrics import MetricInfo
from montecarlo.params.model import Params
from montecarlo.stats import Estimate, format_figures
from montecarlo.stats.digits import as_label, chance, number

_PREPOSITION = re.compile(r" (?:at|by|for|from|in|of|on|that|to) ")
_PLURAL = re.compile(r"[^su]s\b")
_LONGEST_LABEL, _MAX_LISTED = 70, 4
CHANCE = MetricInfo("chance", "the chance", "", "", is_chance=True, never_negative=True)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def listed(items: Iterable[str], joint: str = ", ") -> str:
    """
    >>> listed("abc"), listed("a")
    ('a, b and c', 'a')
    """
    *most, last = [*items] or [""]
    return f"{joint.join(most)} and {last}" if most else last


def few(items: Iterable[Any], joint: str = ", ") -> str:
    """The first few, and a count of the rest."""
    words = [str(item) for item in items]
    if len(words) > _MAX_LISTED + 1:
        words[_MAX_LISTED:] = [f"{len(words) - _MAX_LISTED:,} more"]
    return listed(words, joint)


def contrasted(headline: str, other: str) -> str:
    return f"{headline}. {other}" if other else headline


def one_line(error: Exception) -> str:
    return " ".join(str(error).split())


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' if count != 1 else ''}"


def shown(value: Any) -> str:
    """A parameter's value.

    >>> shown(True), shown(3.0), shown(["ice", "mud"]), shown({"hexes": 4})
    ('yes', '3', 'ice, mud', 'hexes 4')
    """
    if isinstance(value, list | tuple):
        return ", ".join(map(shown, value)) or "none"
    if isinstance(value, dict):
        return ", ".join(f"{key} {shown(item)}" for key, item in value.items()) or "none"
    return "none" if value is None or value == "" else as_label(value)


def label(given: Any) -> Any:
    """What stands for a parameter's value in a table. Numbers, flags and names stand for themselves.

    >>> label(3), label(["old ice", "firm"]), label({"st": 12, "weapon": {"skill": 14}})
    (3, 'old ice + firm', 'st 12, weapon.skill 14')
    """
    if isinstance(given, bool | int | float | str):
        return given
    words = _described(given)
    return words if len(words) <= _LONGEST_LABEL else f"{words[: _LONGEST_LABEL - 3]}..."


def _described(given: Any) -> str:
    if isinstance(given, Params):
        given = given.model_dump(mode="json", exclude_defaults=True)
    if isinstance(given, Mapping):
        return str(given.get("name") or ", ".join(_settings(given, "")) or "default")
    if isinstance(given, list | tuple):
        joint = ", " if all(isinstance(item, int | float) for item in given) else " + "
        return joint.join(map(_described, given)) or "none"
    if isinstance(given, PathLike):
        return str(fspath(given))
    return "unset" if given is None else shown(given)


def _settings(table: Mapping[Any, Any], prefix: str) -> Iterable[str]:
    for key, entry in table.items():
        if isinstance(entry, Mapping):
            yield from _settings(entry, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key} {_described(entry)}"


def names(given: Any) -> list[str]:
    """None, one name or several, as a list."""
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return [str(each) for each in (given if several else [] if given is None else [given])]


def _digits(found: Estimate, percent: bool) -> tuple[str, ...]:
    """The figure, and the ends of its interval unless it is exact."""
    if found.ci_low == found.ci_high:
        return (chance(found.estimate) if percent else number(found.estimate),)
    return ("n/a",) if math.isnan(found.estimate) else format_figures(found, percent=percent)


def with_unit(figure: str, unit: str, *ends: str) -> str:
    words = f"{figure}%" if unit == "%" else f"{figure} {unit}".rstrip()
    return f"{words} ({' to '.join(ends)})" if ends else words


def brief(found: Estimate, info: MetricInfo) -> str:
    """A figure alone, to the digits that its interval supports."""
    return with_unit(_digits(found, info.is_chance)[0], "" if math.isnan(found.estimate) else info.unit)


def full(found: Estimate, info: MetricInfo, *, difference: bool = False, signed: bool = False) -> str:
    """A figure with its interval, unless it is exact. Chances differ by percentage points.

    A `signed` difference is for a table or a list, and is shorter.
    """
    if math.isnan(found.estimate):
        return "n/a"
    unit, percent = info.unit, info.is_chance
    in_points = (difference or signed) and (percent or unit == "%")
    if in_points and percent:
        found, percent = Estimate(*(100 * each for each in found)), False
    figure, *ends = (
        f"+{text}" if signed and value > 0 and text.strip("0.") else text
        for value, text in zip(found, _digits(found, percent), strict=False)
    )
    if signed:  # a column of differences has one kind of minus, exact or sampled
        figure = figure.replace("−", "-")
    if in_points:
        unit = ("point" if signed else "percentage point") + ("" if figure.lstrip("+-−") == "1" else "s")
    return with_unit(figure, unit, *ends)


def compact(estimate: Estimate, info: MetricInfo) -> str:
    """For a crowded table: the figure, and the longer side of its interval."""
    text = format_figures(estimate, percent=info.is_chance)[0]
    reach = max(estimate.estimate - estimate.ci_low, estimate.ci_high - estimate.estimate)
    if not reach > 0:
        return text
    return f"{text} ±{number(reach, info.is_chance, margin=reach).rstrip('%')}"


def bound(value: float, info: MetricInfo) -> str:
    """A target or a limit, to every digit that was typed."""
    return f"{100 * value:.10g}%" if info.is_chance else with_unit(f"{value:,.10g}", info.unit)


def subject(info: MetricInfo) -> str:
    """A metric as the subject of a sentence, whose verb is singular."""
    if info.is_chance:
        return capital(info.meaning)
    if info.meaning.startswith("the "):
        return f"The average {info.meaning.removeprefix('the ')}"
    if (
        "'s " in info.meaning
        or info.meaning.startswith(("his ", "her ", "their "))
        or not info.meaning[:1].islower()
    ):
        return f"{capital(info.meaning)}, on average,"
    is_count = _PLURAL.search(_PREPOSITION.split(info.meaning)[0]) and not info.unit
    return f"The average number of {info.meaning}" if is_count else f"Average {info.meaning}"
