"""A progress bar that appears only once work has proved to be long."""

import sys
from time import monotonic
from typing import Any, Self

_PATIENCE_IN_SECONDS = 1.0


class Progress:
    """Call it with each amount done. It draws on stderr, in a terminal or a notebook."""

    def __init__(self, total: int, unit: str, *, shown: bool = True, title: str = "") -> None:
        self._options = {
            "total": total,
            "unit": f" {unit}",
            "desc": title or None,
            "unit_scale": total > 9999,
        }
        self._due = monotonic() + _PATIENCE_IN_SECONDS if shown else float("inf")
        self._done = 0
        self._bar: Any = None

    def __call__(self, amount: int) -> None:
        self._done += amount
        if self._bar is not None:
            self._bar.update(amount)
        elif monotonic() > self._due:
            from tqdm.auto import tqdm

            self._bar = tqdm(initial=self._done, file=sys.stderr, leave=False, disable=None, **self._options)  # type: ignore[call-overload]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
