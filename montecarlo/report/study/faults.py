"""Gathers a study's faults, so that its author sees them all at once."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from montecarlo.errors import InputError


class Faults:
    def __init__(self, lines: Iterable[str] = ()) -> None:
        self._lines = list(lines)

    def add(self, place: str, message: str) -> None:
        self._lines += [f"{place}: {line}" if place else line for line in message.splitlines()]

    @contextmanager
    def under(self, place: str) -> Iterator[None]:
        """A block whose InputError is noted under this place, and not raised."""
        try:
            yield
        except InputError as error:
            self.add(place, str(error))

    def raise_any(self) -> None:
        if self._lines:
            raise InputError("\n".join(dict.fromkeys(self._lines)))
