"""What the engine needs of a scenario: the `Rules` protocol, and the `Metric`s that it returns."""

from collections.abc import Hashable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Protocol, runtime_checkable

from montecarlo.engine.language.column import Column, Value
from montecarlo.engine.language.roller import Roller
from montecarlo.engine.language.state import State


@dataclass(frozen=True, eq=False)
class Metric:
    """A figure to report. A yes or no is reported as a chance, and a number as a mean.

    `meaning` is a noun phrase that can stand in a sentence: "the chance that he collapses", "fatigue taken".
    `caveat` is shown wherever the mean is, if the mean could mislead. If it concerns just the trials in
    which a yes-or-no metric holds, name that in `caveat_about`: it is dropped when `given` leaves them out.
    """

    value: Value
    meaning: str = ""
    _: KW_ONLY
    unit: str = ""
    caveat: str = ""
    caveat_about: str = ""
    # If it is one member's own: what stands for him in its key, such as "a2", and his name.
    member: tuple[str, str] | None = None


@runtime_checkable
class Rules(Protocol):
    """The part of a scenario that the engine calls. `Scenario` implements it, and documents each member."""

    scenario_name: ClassVar[str]
    step_name: ClassVar[str]
    to_shrink: ClassVar[str]

    def start(self, dice: Roller) -> Mapping[str, Any]: ...

    def step(self, s: State, dice: Roller) -> None: ...

    def finished(self, s: State) -> Column | bool: ...

    def metrics(self, s: State) -> Mapping[str, Metric | Value]: ...

    def timelines(self, s: State) -> Mapping[str, Metric | Value]: ...

    def step_limit(self) -> int: ...

    def stage(self, step: int) -> Hashable: ...

    def moment(self, step: int) -> str: ...

    def _tactic(self, key: str) -> tuple[Any, tuple[Any, ...]]: ...
