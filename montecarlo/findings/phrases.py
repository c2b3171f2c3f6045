"""Formats estimates, lists and values for use in sentences."""

import re
from collections.abc import Iterable
from typing import Any

from montecarlo.engine.program.metrics import MetricInfo
from montecarlo.plots.labels import chance, number
from montecarlo.stats import Estimate, format_estimate

_PREPOSITION = re.compile(r" (?:at|by|for|from|in|of|on|that|to) ")
_PLURAL = re.compile(r"[^su]s\b")
CHANCE = MetricInfo("chance", "the chance", "", "", is_chance=True, never_negative=True)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def listed(items: Iterable[str]) -> str:
    """
    >>> listed("abc"), listed("a")
    ('a, b and c', 'a')
    """
    *most, last = [*items] or [""]
    return f"{', '.join(most)} and {last}" if most else last


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' if count != 1 else ''}"


def shown(value: Any) -> str:
    """A parameter's value.

    >>> shown(True), shown(3.0), shown(["ice", "mud"]), shown({"hexes": 4})
    ('yes', '3', 'ice, mud', 'hexes 4')
    """
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.10g}"
    if isinstance(value, list | tuple):
        return ", ".join(map(shown, value)) or "none"
    if isinstance(value, dict):
        return ", ".join(f"{key} {shown(item)}" for key, item in value.items()) or "none"
    return "none" if value is None or value == "" else str(value)


def brief(found: Estimate, info: MetricInfo) -> str:
    """A figure alone, to the digits that its interval supports."""
    margin = max(found.ci_high - found.estimate, found.estimate - found.ci_low)
    return f"{number(found.estimate, info.is_chance, margin=margin)} {info.unit}".rstrip()


def full(found: Estimate, info: MetricInfo, *, difference: bool = False) -> str:
    """A figure with its interval, unless it is exact. Chances differ by percentage points."""
    unit, percent = info.unit, info.is_chance
    if difference and percent:
        found, unit, percent = Estimate(*(100 * each for each in found)), "percentage points", False
    if found.ci_low == found.ci_high:
        return chance(found.estimate) if percent else f"{number(found.estimate)} {unit}".rstrip()
    return format_estimate(found, percent=percent, unit=unit)


def bound(value: float, info: MetricInfo) -> str:
    """A target or a limit, to every digit that was typed."""
    return f"{100 * value:.10g}%" if info.is_chance else f"{value:,.10g} {info.unit}".rstrip()


def subject(info: MetricInfo) -> str:
    """A metric as the subject of a sentence, whose verb is singular."""
    if info.is_chance:
        return capital(info.meaning)
    if info.meaning.startswith("the "):
        return f"The average {info.meaning.removeprefix('the ')}"
    if "'s " in info.meaning or info.meaning.startswith("his ") or not info.meaning[:1].islower():
        return f"{capital(info.meaning)}, on average,"
    is_count = _PLURAL.search(_PREPOSITION.split(info.meaning)[0]) and not info.unit
    return f"The average number of {info.meaning}" if is_count else f"Average {info.meaning}"
