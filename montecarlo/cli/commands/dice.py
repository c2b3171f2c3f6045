"""`dice`: the exact odds of a roll, of several side by side, or over a range of some number."""

from __future__ import annotations

import re
import warnings
from collections.abc import Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from montecarlo.cli import options
from montecarlo.cli.options import Format
from montecarlo.cli.output import draw, emit_csv, emit_json, emit_sheets, tell
from montecarlo.errors import InputError, InputWarning

if TYPE_CHECKING:
    from montecarlo.dice import Dice

_MAX_ROLLS, _MAX_NUMBERS = 12, 200
# A die's list of faces is matched only to be passed over. A minus after dice or a number subtracts.
_RANGE = re.compile(r"[dD]\{[^{}]*\}|((?:(?<![\w)}!%] )(?<![\w)}!%])-)?[0-9]{1,9}) ?\.\. ?(-?[0-9]{1,9})")
_DIE = re.compile(r"(?<![a-z])d(?:[0-9%{f]|(?<=[0-9]d))", re.IGNORECASE)


class View(StrEnum):
    exactly = "exactly"
    at_least = "at_least"
    at_most = "at_most"


def dice(
    notation: Annotated[
        list[str],
        typer.Argument(metavar="DICE...", help='Such as 4d6kh3, "3d6<=12" "2d10<=12", or "3d6<=8..16".'),
    ],
    view: Annotated[
        View | None,
        typer.Option(help="Which chance to set side by side, or to draw. For several rolls, at_least."),
    ] = None,
    plot: options.Plot = None,
    output_format: options.OutputFormat = Format.table,
) -> None:
    """Show the exact odds of a roll, of several side by side, or over a range."""
    from montecarlo.dice import views

    if unknown := [word for word in notation if word.startswith("--")]:
        raise InputError(f"There is no option {unknown[0]}. `dice` takes --view, --plot and --format.")
    texts = _rolls_in(notation)
    if len(texts) > _MAX_ROLLS:
        raise InputError(f"At most {_MAX_ROLLS} rolls can be set side by side.")
    ranges = {text: found for text in texts if (found := _ranged(text))}
    shown: views.Comparison | views.Curves
    if ranges:
        numbers = sorted(set().union(*ranges.values()))
        cases = {text: ranges.get(text) or dict.fromkeys(numbers, _parsed(text)) for text in texts}
        shown = views.Curves({text: {n: own[n]._written for n in own} for text, own in cases.items()})
        listed = [({"range": text, "number": n}, own[n]) for text, own in cases.items() for n in own]
    else:
        listed = [({}, _parsed(text)) for text in texts]
        rolls = {str(roll): roll._written for _, roll in listed}
        shown = views.Comparison(rolls, view or (View.at_least if len(rolls) > 1 else View.exactly))
    if plot is not None:
        draw(shown.plot, plot)
    if output_format is Format.json:
        documents = [{**place, **_document(roll)} for place, roll in listed]
        emit_json({"rolls": documents} if ranges or len(documents) > 1 else documents[0])
    elif output_format is Format.csv:
        emit_csv(shown.frame())
    else:
        emit_sheets([shown.sheet()])


def _rolls_in(words: Sequence[str]) -> list[str]:
    """A roll may be typed with spaces. The next begins where dice follow dice with nothing to join them."""
    rolls = [words[0]]
    for word in words[1:]:
        last = rolls[-1].rstrip()
        is_open = last.endswith(tuple("+-xX*×<>=,.")) or sum(map(last.count, "({")) > sum(
            map(last.count, ")}")
        )
        if not is_open and _DIE.search(last) and _DIE.search(word) and re.match(r"\s*[0-9dD({]", word):
            rolls.append(word)
        else:
            rolls[-1] += f" {word}"
    return rolls


def _ranged(text: str) -> dict[int, Dice]:
    """The roll at each number of its range, if it has one."""
    ranges = [found for found in _RANGE.finditer(text) if found[1]]
    if not ranges:
        return {}
    if len(ranges) > 1:
        raise InputError(f"{text!r} has {len(ranges)} ranges. Give each roll one, and list several rolls.")
    (found,) = ranges
    first, last = sorted(map(int, found.groups()))
    if last - first >= _MAX_NUMBERS:
        raise InputError(f"A range may hold {_MAX_NUMBERS} numbers, and {found[0]} has more.")
    with warnings.catch_warnings(record=True) as doubts:
        rolls = {
            n: _parsed(f"{text[: found.start()]}{n}{text[found.end() :]}") for n in range(first, last + 1)
        }
    for doubt in doubts[:1]:  # the others say the same of other numbers
        warnings.warn(str(doubt.message), InputWarning, stacklevel=1)
    return rolls


def _parsed(text: str) -> Dice:
    """Dice, or GURPS damage as a sheet has it."""
    from montecarlo.dice import Dice

    try:
        return Dice(text)
    except InputError as error:
        from montecarlo.gurps.character.damage import Damage

        try:
            damage = Damage.parse(text)
        except InputError:
            raise error from None
    if damage.base:
        raise InputError(f"{text!r} depends on ST. Give the dice that it comes to, such as 1d+2.")
    tell(f"note: These are the dice of {damage}, before its minimum, DR and wounding.")
    return damage.dice


def _document(roll: Dice) -> dict[str, Any]:
    from montecarlo.dice import views

    totals = views.Comparison({str(roll): roll._written}).frame().reset_index().to_dict(orient="records")
    figures = {"mean": roll.mean, "min": roll.min, "max": roll.max, "totals": totals}
    return {"dice": str(roll), "read_as": roll._written.words, **figures}
