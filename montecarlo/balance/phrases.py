"""Formats values, estimates and differences as text."""

import math
from collections.abc import Iterable, Mapping
from os import PathLike, fspath
from typing import Any

from montecarlo.engine.program.metrics import MetricInfo
from montecarlo.plots import labels
from montecarlo.scenario import Params
from montecarlo.stats import Estimate, format_estimate, format_figures

_LONGEST_LABEL, _MAX_LISTED = 70, 4
# An exact chance below this reads better as odds.
_REMOTE = 1e-6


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
    return "unset" if given is None else value(given)


def _settings(table: Mapping[Any, Any], prefix: str) -> Iterable[str]:
    for key, entry in table.items():
        if isinstance(entry, Mapping):
            yield from _settings(entry, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key} {_described(entry)}"


def names(given: Any) -> list[str]:
    """None, one name or several, as a list."""
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return [str(name) for name in (given if several else [] if given is None else [given])]


def value(given: Any) -> str:
    return labels.name(given)


def figure(estimate: Estimate, info: MetricInfo) -> str:
    """With its unit, and its interval unless it is exact."""
    return _odds(estimate, info) or format_estimate(estimate, percent=info.is_chance, unit=info.unit).replace(
        " %", "%"
    )


def _with_unit(text: str, info: MetricInfo) -> str:
    return f"{text}%" if info.unit == "%" else f"{text} {info.unit}".rstrip()


def _odds(estimate: Estimate, info: MetricInfo) -> str:
    is_remote = info.is_chance and 0 < estimate.ci_low == estimate.ci_high < _REMOTE
    return labels.chance(estimate.estimate) if is_remote else ""


def bare(estimate: Estimate, info: MetricInfo) -> str:
    """Without its interval, but to no more digits than that supports."""
    text = _odds(estimate, info) or format_figures(estimate, percent=info.is_chance)[0]
    return text if math.isnan(estimate.estimate) else _with_unit(text, info)


def compact(estimate: Estimate, info: MetricInfo) -> str:
    """For a crowded table: the figure, and the longer side of its interval."""
    text = format_figures(estimate, percent=info.is_chance)[0]
    reach = max(estimate.estimate - estimate.ci_low, estimate.ci_high - estimate.estimate)
    if not reach > 0:
        return text
    return f"{text} ±{labels.number(reach, info.is_chance, margin=reach).rstrip('%')}"


def plain(number: float, info: MetricInfo) -> str:
    """A target or a limit."""
    return f"{100 * number:.10g}%" if info.is_chance else _with_unit(f"{number:,.10g}", info)


def change(difference: Estimate, info: MetricInfo) -> str:
    """A signed difference, with its interval unless it is exact. Chances differ by percentage points."""
    if math.isnan(difference.estimate):
        return "n/a"
    figures = [text.rstrip("%") for text in format_figures(difference, percent=info.is_chance)]
    middle, low, high = (
        f"+{text}" if number > 0 and text.strip("0.") else text
        for number, text in zip(difference, figures, strict=True)
    )
    points = "point" if middle.lstrip("+-") == "1" else "points"
    words = f"{middle} {points if info.is_chance or info.unit == '%' else info.unit}".rstrip()
    return words if difference.ci_low == difference.ci_high else f"{words} ({low} to {high})"


def sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:]}."


def listed(items: Iterable[Any], joint: str = "; ") -> str:
    """The first few, and a count of the rest."""
    words = [str(item) for item in items]
    if len(words) > _MAX_LISTED + 1:
        words[_MAX_LISTED:] = [f"{len(words) - _MAX_LISTED:,} more"]
    return " and ".join(filter(None, [joint.join(words[:-1]), *words[-1:]]))


def one_line(error: Exception) -> str:
    return " ".join(str(error).split())
