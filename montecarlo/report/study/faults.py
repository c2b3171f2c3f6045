"""Gathers a study's faults, so that its author sees them all at once."""

from collections.abc import Iterable
from types import TracebackType

from montecarlo.errors import InputError


class Faults:
    def __init__(self, lines: Iterable[str] = ()) -> None:
        self._lines = list(lines)

    def add(self, place: str, message: str) -> None:
        self._lines += [f"{place}: {line}" if place else line for line in message.splitlines()]

    def under(self, place: str) -> "_Noting":
        """A block whose InputError is noted under this place, and not raised."""
        return _Noting(self, place)

    def raise_any(self) -> None:
        if self._lines:
            raise InputError("\n".join(dict.fromkeys(self._lines)))


class _Noting:
    def __init__(self, faults: Faults, place: str) -> None:
        self._faults, self._place = faults, place

    def __enter__(self) -> None:
        return None

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> bool:
        if isinstance(error, InputError):
            self._faults.add(self._place, str(error))
        return isinstance(error, InputError)
