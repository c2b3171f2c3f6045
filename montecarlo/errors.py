"""The exceptions and warnings for bad input, and helpers for their messages."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches

_MAX_NAMES_LISTED = 12


class InputError(ValueError):
    """The input cannot be used. The message names the cause and what would do instead."""


class UnknownNameError(InputError):
    """A name is not among those that there are, so it is a slip and not a choice that the rules forbid."""


class UnknownKeyError(UnknownNameError):
    """A key names no parameter, so that no value for it could be right."""


class LimitError(InputError):
    """The input is well formed, but past a limit on its size."""


class NotSolvableError(InputError):
    """The exact method does not apply. Sampling still works."""


class TooBigError(NotSolvableError):
    """The exact method gave up at its budget. Sampling still works."""


class InputWarning(UserWarning):
    """The input was used, but may not do what its author meant."""


class MaskedOverrideWarning(InputWarning):
    """Setting `key` has no effect, since what follows from it is given outright."""

    def __init__(self, message: str, key: str = "") -> None:
        super().__init__(message)
        self.key = key


# What is wrong with an input. One that was raised keeps its type.
Fault = str | InputError


def prefixed(prefix: str, fault: Fault) -> InputError:
    """With the prefix before each of its lines."""
    kind = type(fault) if isinstance(fault, InputError) else InputError
    return kind("\n".join(prefix + line for line in str(fault).splitlines()))


def kind_of(faults: Iterable[object]) -> type[InputError]:
    """The type of one error that reports all of these."""
    kinds = (UnknownKeyError, UnknownNameError)
    found = {kind for fault in faults for kind in kinds if isinstance(fault, kind)}
    return next((kind for kind in kinds if kind in found), InputError)


def raise_any(faults: Sequence[Fault]) -> None:
    """As one error, with a line for each."""
    if lines := dict.fromkeys(line for fault in faults for line in str(fault).splitlines()):
        raise kind_of(faults)("\n".join(lines))


class Faults(list[Fault]):
    """Gathers what is wrong with an input, so that its author sees it all at once."""

    def add(self, key: str, fault: Fault) -> None:
        self.append(prefixed(f"{key}: ", fault) if key else fault)

    @contextmanager
    def under(self, key: str = "") -> Iterator[None]:
        """A block whose InputError is noted under this key, and not raised."""
        try:
            yield
        except InputError as error:
            self.add(key, error)


@contextmanager
def under_key(key: str) -> Iterator[None]:
    """Put a parameter's key before the message of any InputError that the block raises."""
    try:
        yield
    except InputError as error:
        raise prefixed(f"{key}: ", error) from None


def nearest(typed: str, names: Iterable[str]) -> list[str]:
    """The names that were most likely meant, if any is close."""
    by_folded = {name.casefold(): name for name in names}
    folded = typed.casefold()[:100]
    close = get_close_matches(folded, by_folded, n=1, cutoff=0.7)
    close = close or [name for name in by_folded if len(folded) > 2 and folded in name][:3]
    return [by_folded[name] for name in close or get_close_matches(folded, by_folded, n=1, cutoff=0.5)]


def suggest(typed: str, names: Iterable[str]) -> str:
    """A sentence that points from a wrong name to the nearest right one, or else lists them.

    >>> suggest("old ise", ["firm", "old ice"])
    "Did you mean 'old ice'?"
    >>> suggest("lava", ["firm", "old ice"])
    "Choose from 'firm', 'old ice'."
    """
    by_folded = {name.casefold(): name for name in names}
    if close := nearest(typed, by_folded.values()):
        return f"Did you mean {' or '.join(map(repr, close))}?"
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
