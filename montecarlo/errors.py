"""The exceptions and warnings for bad input, and helpers for their messages."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

_MAX_NAMES_LISTED = 12


class InputError(ValueError):
    """The input cannot be used. The message names the cause and what would do instead."""


class UnknownKeyError(InputError):
    """A key names no parameter, so that no value for it could be right."""


class NotSolvableError(InputError):
    """The exact method does not apply. Sampling still works."""


class TooBigError(NotSolvableError):
    """The exact method gave up at its budget. Sampling still works."""


class InputWarning(UserWarning):
    """The input was used, but may not do what its author meant."""


@contextmanager
def under_key(key: str) -> Iterator[None]:
    """Put a parameter's key before the message of any InputError that the block raises."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{key}: {error}") from None


def suggest(typed: str, names: Iterable[str]) -> str:
    """A sentence that points from a wrong name to the nearest right one, or else lists them.

    >>> suggest("old ise", ["firm", "old ice"])
    "Did you mean 'old ice'?"
    >>> suggest("lava", ["firm", "old ice"])
    "Choose from 'firm', 'old ice'."
    """
    by_folded = {name.casefold(): name for name in names}
    folded = typed.casefold()[:100]
    close = get_close_matches(folded, by_folded, n=1, cutoff=0.7)
    close = close or [name for name in by_folded if len(folded) > 2 and folded in name][:3]
    close = close or get_close_matches(folded, by_folded, n=1, cutoff=0.5)
    if close:
        return f"Did you mean {' or '.join(repr(by_folded[name]) for name in close)}?"
    if not by_folded:
        return "There is nothing to choose from."
    return f"Choose from {some_of(map(repr, by_folded.values()), _MAX_NAMES_LISTED)}."


def some_of(names: Iterable[str], most: int) -> str:
    """The first few names, and a count of the rest.

    >>> some_of(["Ann", "Bo", "Cy", "Di"], 2)
    'Ann, Bo and 2 more'
    """
    listed = list(names)
    return ", ".join(listed[:most]) + (f" and {len(listed) - most:,} more" if len(listed) > most else "")
