"""Turns a roster's cell into the value that a file would give, or says why it cannot be trusted."""

import re
from typing import Any

from montecarlo.dice import Dice, plain_text
from montecarlo.disk.grid import Cell
from montecarlo.errors import InputError
from montecarlo.params.fields import FieldType
from montecarlo.params.units import is_same_unit, is_unit
from montecarlo.params.values import items_of, without_cost

_BLANKS = ("", "-", "--", "–", "—", "n/a")
_YES = ("x", "✓", "✔", "wahr", "vrai", "verdadero", "ja", "oui", "sí")
_NO = ("none", "✗", "falsch", "faux", "falso", "nein", "non")
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(rf"\d+([-/.])\d+\1\d+.*|\d+[-. ]+{_MONTH}.*|{_MONTH}[-. ]+\d+", re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?[\d.,]+(e[-+]?\d+)?", re.IGNORECASE)
_ENTRY = re.compile(r"(.*?[^\s:=-])( ?[:=] ?| - |-| )([-+]?\d+(?:\.\d+)?)")
# A level that follows an attribute, as in "Hiking HT+1" or "Survival = Per-1".
_RELATIVE_ENTRY = re.compile(r"(.*?[^\s:=])(?: ?[:=] ?| (?=[A-Z]{2}\b|Per\b))([A-Za-z]{2,3}(?:[-+]\d)?)")
_SPEEDS = ("mph", "kph", "kmh", "fps", "kn", "knots")
_LONGEST_CELL = 5000
# A date that has lost its format is a count of days, far above this.
_LARGEST_FIXED_AMOUNT = 9999
_AS_TEXT = "Format the column as text, and type it again."


def is_blank(cell: Cell) -> bool:
    return cell.text.casefold() in _BLANKS


def cell_value(cell: Cell, field: FieldType, *, unit: str = "", decimal_commas: bool = False) -> Any:
    """`unit` is the one in the column's heading. `decimal_commas` is for a file that may use them."""
    cell = cell._replace(text=_as_shown(cell, field))
    text = cell.text
    if len(text) > _LONGEST_CELL:
        raise InputError(f"This cell is longer than {_LONGEST_CELL:,} characters.")
    if cell.kind == "date" or (str not in field.leaves and _DATE.fullmatch(text)):
        raise InputError(f"{text!r} is a date: the spreadsheet has changed what was typed. {_AS_TEXT}")
    if field.takes_only_text:
        return " ".join(text.split())
    if cell.kind == "formula":
        raise InputError(f"The formula {text!r} has no saved result. Open the file and save it again.")
    if field.is_table:
        return _entries(text)
    if field.takes_list:
        return items_of(text)
    if Dice in field.leaves:
        return _dice(cell, field)
    if bool in field.leaves and text.casefold() in _YES + _NO:
        return text.casefold() in _YES
    return _amount(without_cost(text), unit, decimal_commas) if field.takes_number else text


def _as_shown(cell: Cell, field: FieldType) -> str:
    """A number format may give a unit, as 0" kg" does, or a part of the value, as "1d"0 does."""
    if cell.shown is None:
        return cell.text
    if cell.shown.is_cut:
        raise InputError(f"This cell holds {cell.text}, and its format shows something else. {_AS_TEXT}")
    before, after = (part.strip(" ()[]+-:") for part in (cell.shown.before, cell.shown.after))
    if not field.takes_number:
        return str(cell.shown) if any(map(str.isalpha, before + after)) else cell.text
    label = after or (before if is_unit(before) else "")
    if is_unit(field.unit) and label:
        return f"{cell.shown.value} {label}"
    # Where nothing can be converted, any label but another measure is ornament, as in 12 HP.
    first, *others = (part.strip() for part in label.split("/"))
    own, *own_others = field.unit.split("/")
    is_own = is_same_unit(first, own) and all(map(is_same_unit, others, own_others))
    if field.unit and not is_own and (is_unit(first) or first.casefold() in _SPEEDS):
        raise InputError(f"This cell's format shows {str(cell.shown)!r}. Give it in {field.unit}.")
    return cell.text


def _entries(text: str) -> dict[str, str]:
    entries = {}
    for item in items_of(text):
        plain = without_cost(plain_text(item)).rstrip(".*†‡")
        if parts := _RELATIVE_ENTRY.fullmatch(plain):
            name, between, number = parts[1], "=", parts[2]
        elif parts := _ENTRY.fullmatch(plain):
            name, between, number = parts.groups()
        else:
            raise InputError(f'{item!r} is not a name and a number. Write them as in "Hiking 12; Skiing 11".')
        if between == " " and number.startswith("-"):
            raise InputError(
                f"{item!r} could mean two things. Write {name} {number[1:]} or {name} = {number}."
            )
        if name in entries:
            raise InputError(f"{name!r} is given twice.")
        entries[name] = number
    return entries


def _dice(cell: Cell, field: FieldType) -> str:
    text = cell.text
    if "d" in text.casefold() or text == "0":
        return text
    is_small = text.isdecimal() and len(text) < 10 and int(text) <= _LARGEST_FIXED_AMOUNT
    is_usually_fixed = isinstance(field.default, Dice) and field.default.min == field.default.max
    if is_small and (is_usually_fixed or cell.kind == "text"):
        return text
    if _NUMBER.fullmatch(text):
        fixed = f" For a fixed {text}, write {text}d1." if is_small else ""
        raise InputError(
            f"{text!r} is a number, not dice: the spreadsheet may have changed it. {_AS_TEXT}{fixed}"
        )
    raise InputError(f"{text!r} is not dice. Write them as in 1d8 or 2d4+1.")


def _amount(text: str, unit: str, decimal_commas: bool) -> str:
    if decimal_commas and (found := re.match(r"([1-9]\d{0,2})\.(\d{3})(?![\d.,])", text)):
        raise InputError(
            f"The point in {text!r} could mark thousands or decimals. "
            f"Write {found[1]}{found[2]} or {found[0]}0."
        )
    return f"{text} {unit}" if unit and text[-1].isnumeric() else text
