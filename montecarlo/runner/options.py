"""The options of `run`, with their defaults, limits and checks."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, TypedDict

from montecarlo.engine.exact.budget import DEFAULT_MAX_STATES
from montecarlo.errors import InputError, suggest
from montecarlo.runner.precision import DEFAULT_CAP, checked_precision
from montecarlo.runner.workers import WorkerPool

Method = Literal["sample", "exact", "auto"]
METHODS = ("sample", "exact", "auto")
DEFAULT_TRIALS = 100_000
MAX_TRIALS = 2_000_000_000
MAX_STATES = 10_000_000
MAX_WORKERS = 1024


class RunKeywords(TypedDict, total=False):
    """The keywords of `run`, which the balancing verbs take too."""

    method: Method
    trials: int | None
    seed: int | None
    precision: Mapping[str, float] | None
    workers: int
    scheduler: str | None
    max_states: int
    progress: bool


@dataclass(frozen=True)
class RunOptions:
    """The keywords of `run`, checked, with a seed drawn if none was given."""

    method: Method
    # With a precision, the cap.
    trials: int
    seed: int
    precision: Mapping[str, float]
    workers: int
    scheduler: str | None
    max_states: int
    progress: bool

    @classmethod
    def of(cls, options: RunKeywords) -> "RunOptions":
        known = RunKeywords.__annotations__
        if unknown := [name for name in options if name not in known]:
            raise InputError(f"There is no option {unknown[0]!r}. {suggest(unknown[0], known)}")
        precision = checked_precision(options.get("precision"))
        trials, scheduler = options.get("trials"), options.get("scheduler")
        if trials is None:
            trials = DEFAULT_CAP if precision else DEFAULT_TRIALS
        if scheduler is not None and not (isinstance(scheduler, str) and scheduler.strip()):
            raise InputError(f"scheduler is an address such as 'tcp://127.0.0.1:8786', not {scheduler!r}.")
        return cls(
            method=checked_method(options.get("method", "sample")),
            trials=whole("trials", trials, 1, MAX_TRIALS),
            seed=checked_seed(options.get("seed")),
            precision=precision,
            workers=whole("workers", options.get("workers", 1), 1, MAX_WORKERS),
            scheduler=scheduler,
            max_states=whole("max_states", options.get("max_states", DEFAULT_MAX_STATES), 1, MAX_STATES),
            progress=options.get("progress", True),
        )

    def pool(self) -> WorkerPool:
        return WorkerPool(self.workers, self.scheduler)


def checked_method(method: Any) -> Method:
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. {suggest(str(method), METHODS)}")
    return method  # type: ignore[no-any-return]


def checked_seed(seed: Any) -> int:
    """The seed, or a fresh one for None."""
    return secrets.randbelow(1 << 32) if seed is None else whole("seed", seed, 0, 1 << 128)


def whole(name: str, value: Any, low: int, high: int) -> int:
    """The value as an int, so that 1e6 will do, or an InputError."""
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= value <= high or value % 1:  # type: ignore[operator]
        span = f"from {low:,} to {high:,}" if high < 1 << 64 else f"from {low:,} up"
        raise InputError(f"{name} must be a whole number {span}, not {value!r}.")
    return int(value)  # type: ignore[call-overload,no-any-return]
