"""Finds which grounds a description means for one character: "old ice", "10 in of snow", "3 bodies"."""

import re
from collections.abc import Sequence
from fractions import Fraction

from montecarlo.errors import InputError, UnknownNameError, suggest
from montecarlo.gurps.character.character import Stats
from montecarlo.gurps.ground.kinds import SLOPES, SNOWS, VEGETATION, Ground
from montecarlo.gurps.ground.rules import FootingRules
from montecarlo.params.names import fold
from montecarlo.params.units import measure

MAX_MIXED = 20
_MEASURED = r"(?P<what>snow|water|mud|slope|stairs)"
_AMOUNT = r"(?P<amount>-?[\d.¼-¾].{0,40}?)"
_BY_AMOUNT = (
    re.compile(rf"{_MEASURED}[ ,:]+{_AMOUNT}(?: deep)?"),
    re.compile(rf"{_AMOUNT} (?:of |deep )?{_MEASURED}"),
)
_BODIES = re.compile(r"(?P<count>\d{1,4}) (?:body|bodies|corpses?)(?: (?:of )?sm ?(?P<sm>[+-]?\d{1,2}))?")
_EXAMPLES = {"snow": "10 in of snow", "water": "2 ft of water", "slope": "35° slope", "stairs": "35° stairs"}
_SHIFTED_BY_SIZE = ("cost", "fall_penalty", "slippery", "trip_every", "trip_from", "barred")
_SLACK = 1e-9  # so that a depth in centimetres falls in the same band as in inches


def surfaces(described: Sequence[str], stats: Stats, rules: FootingRules) -> dict[str, Ground]:
    """The grounds, by the names that they have for someone of this size."""
    if len(described) > MAX_MIXED:
        raise InputError(f"At most {MAX_MIXED} grounds may be mixed, not {len(described):,}.")
    found: dict[str, Ground] = {}
    bodies: Fraction | None = None
    for text in described:
        plain = " ".join(text.casefold().replace("−", "-").split())
        if match := _BODIES.fullmatch(plain):
            size = 0 if match["sm"] is None else int(match["sm"]) - stats.character.sm
            bodies = (bodies or 0) + int(match["count"]) * _share_of_a_pile(size, rules)
            continue
        name, ground = _surface(text, plain, stats, rules)
        if name in found and name != "firm":  # a slope too slight and a depth of 0 are both firm
            raise InputError(f"The ground is {name!r} twice over. Give it once.")
        found[name] = ground
    if bodies:
        name = "body pile" if bodies >= 1 else "minor obstruction"
        found[name] = rules.ground_named(name)
    return found


def _share_of_a_pile(size: int, rules: FootingRules) -> Fraction:
    # The text counts nothing smaller than one SM down.
    return Fraction(0) if size < -1 else Fraction(1, rules.bodies_to_a_pile[min(size, 1) + 1])


def _surface(text: str, plain: str, stats: Stats, rules: FootingRules) -> tuple[str, Ground]:
    bare = re.sub(r" (ground|terrain|surfaces?)$|(?<=floor)s$", "", plain.replace("’", "'"))
    name = rules.grounds.name_of(text) or rules.grounds.name_of(bare)
    if name is not None:
        return name, _sized(name, stats, rules)
    for pattern in _BY_AMOUNT:
        if match := pattern.fullmatch(plain):
            return _by_amount(match["what"], match["amount"], stats, rules)
    named = ", ".join(repr(name) for name in rules.grounds if name.endswith(f" {fold(text)}"))
    if fold(text) in _EXAMPLES:
        hint = f"Say which: {named}, or measured, as in {_EXAMPLES[fold(text)]!r}."
    elif named:
        hint = f"Say which: {named}."
    elif len(parts := re.split(r" ?[,+&] | and ", plain)) > 1:
        hint = f"A mix of grounds is a list, as in {parts}."
    else:
        raise UnknownNameError(f"There is no ground {text!r}. {suggest(text, rules.grounds)}")
    raise InputError(f"There is no ground {text!r}. {hint}")


def _by_amount(what: str, amount: str, stats: Stats, rules: FootingRules) -> tuple[str, Ground]:
    if what in ("slope", "stairs"):
        angle, (start, *ends) = measure(amount, "deg"), rules.slope_bands
        if not 0 <= angle <= 90:
            raise InputError(f"A slope runs from 0° to 90°, whether up or down, not {amount}.")
        name = SLOPES[(angle >= start) + sum(angle > end for end in ends)]
        name = "ship's ladder" if what == "stairs" and name == "severe slope" else name
        return name, rules.ground_named(name)
    if amount.startswith("-"):
        raise InputError(f"The depth of {what} must be 0 or more, not {amount}.")
    if not re.search(r"[^\d\s.,/¼-¾]", amount):
        raise InputError(f"Give the depth of {what} a unit, as in '{amount} in of {what}'.")
    depth, height = measure(amount, "in"), stats.height * 36
    if not depth:
        name = "firm"
    elif what == "snow":
        *starts, digging = (band * stats.height / rules.snow_bands_height for band in rules.snow_bands)
        name = SNOWS[sum(depth >= start - _SLACK for start in starts) + (depth > digging + _SLACK)]
    elif what == "water" and depth > height + _SLACK:
        name = "water over his head"
    else:
        divisor = rules.shallow_water_divisor if what == "water" else rules.shallow_mud_divisor
        name = f"{'shallow' if depth <= height / divisor + _SLACK else 'deep'} {what}"
    return name, rules.ground_named(name).model_copy(update={"depth": depth})


def _no_thinner(ground: Ground, than: Ground) -> Ground:
    footing = max(ground.bad_footing or 0, than.bad_footing or 0)
    return ground.model_copy(
        update={"bad_footing": footing, "cover": min(ground.cover or 0, than.cover or 0)}
    )


def _sized(name: str, stats: Stats, rules: FootingRules) -> Ground:
    """Size shifts how vegetation hinders him, but not its Bad Footing, cover or skill modifiers."""
    ground, density = rules.ground_named(name), name
    while density not in VEGETATION and (like := rules.grounds.find(density, "ground").like):
        density = rules.grounds.name_of(like) or like
    if density not in VEGETATION:
        return ground
    if density == "impenetrable vegetation":
        ground = _no_thinner(ground, rules.ground_named("dense vegetation"))
    sm, (tiny, small, large), place = stats.character.sm, rules.vegetation_shifts, VEGETATION.index(density)
    # Only normal and dense growth thicken for the large.
    shift = (sm >= large and place > 0) - (sm <= small) - (sm <= tiny)
    if (shifted := min(max(place + shift, 0), len(VEGETATION) - 1)) == place:
        return ground
    as_if = rules.ground_named(VEGETATION[shifted])
    return ground.model_copy(update={key: getattr(as_if, key) for key in _SHIFTED_BY_SIZE})
