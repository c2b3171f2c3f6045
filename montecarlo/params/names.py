"""Matches names in any case and spacing, and holds tables keyed by such names."""

import re
import unicodedata
from functools import lru_cache
from typing import Any, NoReturn, TypeVar, get_args

from pydantic import GetCoreSchemaHandler
from pydantic_core import CoreSchema, core_schema

from montecarlo.errors import InputError, UnknownNameError, suggest

_SPELLINGS = {
    "armor": "armour",
    "defense": "defence",
    "offense": "offence",
    "maneuver": "manoeuvre",
    "’": "'",
}
_DASHES = re.compile("[‐-―−]")
# A dash at either end is a sign, as in "-2" and "pi-".
_SEPARATORS = re.compile(r"(?<=[^\s_-])[\s_-]++(?=.)")

V = TypeVar("V")


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """The form in which two spellings of a name are equal.

    >>> fold(" All-Out  Defense") == fold("all_out_defence")
    True
    """
    folded = _SEPARATORS.sub(" ", _DASHES.sub("-", unicodedata.normalize("NFKC", name).casefold()).strip())
    for american, british in _SPELLINGS.items():
        folded = folded.replace(american, british)
    return re.sub(r" ?([()]) ?", r"\1", folded).strip()


def is_under(key: str, group: str) -> bool:
    """Whether a dotted key is the group's own or lies within it, in any spelling."""
    return f"{fold(key)}.".startswith(f"{fold(group)}.")


class NameTable(dict[str, V]):
    """A frozen dict whose names match in any spelling. As a parameter, it merges name by name."""

    def name_of(self, typed: str) -> str | None:
        """The table's own spelling of a name, if it has it."""
        if not isinstance(typed, str):
            return None
        if typed in self:
            return typed
        return next((name for name in self if fold(name) == fold(typed)), None)

    def find(self, typed: str, what: str) -> V:
        """The entry, or an InputError that calls it a `what` and offers the nearest name."""
        name = self.name_of(typed)
        if name is None:
            raise UnknownNameError(f"There is no {what} {typed!r}. {suggest(str(typed), self)}")
        return self[name]

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self),)

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise InputError("Parameters are frozen. Make a changed copy with scenario.replace({...}).")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        (entry,) = get_args(source) or (Any,)
        return core_schema.no_info_after_validator_function(cls, handler.generate_schema(dict[str, entry]))  # type: ignore[valid-type]
