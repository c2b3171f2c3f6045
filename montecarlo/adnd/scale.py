"""The inch of a character sheet, which underground is ten feet."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator

from montecarlo.errors import InputError
from montecarlo.params.units import measure

FEET_A_SCALE_INCH = 10
_INCH_MARK = r"""(?:["”″]|['’′]{2})"""
_MARKED = re.compile(rf"""[^'’′a-z]*{_INCH_MARK}\s*|[-+\dd ]+{_INCH_MARK}\s*""", re.IGNORECASE)
_SPELT_OUT = re.compile(r"[^'’′a-z]*in(?:s|ch|ches)?\.?\s*", re.IGNORECASE)


def _rate(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    in_inches = _MARKED.fullmatch(value) or _SPELT_OUT.fullmatch(value)
    return FEET_A_SCALE_INCH * measure(value, "in") if in_inches else measure(value, "ft")


def _without_inch_mark(value: Any) -> Any:
    """A distance to be covered, where 6" could be the sheet's 60 ft or half a foot."""
    if isinstance(value, str) and _MARKED.fullmatch(value):
        raise InputError(
            f"{value[:30]!r} could be in real inches or in a sheet's, of {FEET_A_SCALE_INCH} ft each. "
            'Give it in feet, or write real inches as in "18 in".'
        )
    return value


# A movement rate in feet. Given in inches, it is the sheet's.
Rate = Annotated[float, BeforeValidator(_rate)]
Unmarked = BeforeValidator(_without_inch_mark)
