"""The options of `run`, with their defaults, limits and checks."""

import secrets
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Real
from typing import TYPE_CHECKING, Any, Literal, Self, get_args

from montecarlo.errors import InputError, suggest
from montecarlo.runner.precision import DEFAULT_CAP, checked_precision
from montecarlo.runner.workers import WorkerPool

if TYPE_CHECKING:
    from montecarlo.tactics.adaptation import Adaptation

Method = Literal["sample", "exact", "auto"]
DEFAULT_TRIALS = 100_000
MAX_TRIALS = 2_000_000_000
MAX_STATES = 10_000_000
MAX_WORKERS = 1024


def whole(name: str, value: Any, low: int, high: int) -> int:
    """The value as an int, so that 1e6 will do, or an InputError."""
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= value <= high or value % 1:  # type: ignore[operator]
        span = f"from {low:,} to {high:,}" if high < 1 << 64 else f"from {low:,} up"
        raise InputError(f"{name} must be a whole number {span}, not {value!r}.")
    return int(value)  # type: ignore[call-overload,no-any-return]


def checked_seed(seed: Any) -> int:
    """The seed, or a fresh one for None."""
    return secrets.randbelow(1 << 32) if seed is None else whole("seed", seed, 0, 1 << 128)


def _checked_method(method: Any) -> Any:
    if method not in get_args(Method):
        raise InputError(f"There is no method {method!r}. {suggest(str(method), get_args(Method))}")
    return method


def _checked_address(address: Any) -> Any:
    if address is not None and not (isinstance(address, str) and address.strip()):
        raise InputError(f"scheduler is an address such as 'tcp://127.0.0.1:8786', not {address!r}.")
    return address


def _checked_budget(count: Any) -> int | None:
    return None if count is None else whole("max_states", count, 1, MAX_STATES)


def _option(default: Any, check: Callable[[Any], Any]) -> Any:
    return field(metadata={"default": default, "check": check})


@dataclass(frozen=True)
class RunOptions:
    """The keywords of `run`, which the balancing verbs take too. `of` checks them and fills in the rest."""

    method: Method = _option("sample", _checked_method)
    # With a precision, the cap.
    trials: int = _option(None, lambda count: whole("trials", count, 1, MAX_TRIALS))
    seed: int = _option(None, checked_seed)
    precision: Mapping[str, float] = _option(None, checked_precision)
    workers: int = _option(1, lambda count: whole("workers", count, 1, MAX_WORKERS))
    scheduler: str | None = _option(None, _checked_address)
    max_states: int | None = _option(None, _checked_budget)
    progress: bool = _option(True, bool)
    tactics: "Adaptation | None" = _option(None, lambda given: given)

    @classmethod
    def of(cls, given: Mapping[str, Any], siblings: Iterable[str] = ()) -> Self:
        """`siblings` are the caller's own keywords, for which an unknown one may be a slip."""
        known = {each.name: each.metadata for each in fields(cls)}
        if unknown := [name for name in given if name not in known]:
            raise InputError(f"There is no option {unknown[0]!r}. {suggest(unknown[0], [*known, *siblings])}")
        if given.get("trials") is None:
            given = {**given, "trials": DEFAULT_TRIALS if given.get("precision") is None else DEFAULT_CAP}
        plan = cls(**{name: each["check"](given.get(name, each["default"])) for name, each in known.items()})
        if plan.tactics is None:
            return plan
        from montecarlo.tactics.adaptation import Adaptation

        asked = Adaptation.of(plan.tactics, plan.method, plan.seed, plan.max_states)
        method, budget = _checked_method(asked.method), _checked_budget(asked.max_states)
        return replace(plan, tactics=replace(asked, method=method, max_states=budget))

    def pool(self) -> WorkerPool:
        return WorkerPool(self.workers, self.scheduler)
