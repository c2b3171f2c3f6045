"""What a scenario's method asked for, in order: rolls, counts, sentences and checks."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import NamedTuple

from montecarlo.engine.rules.graph import Graph
from montecarlo.engine.rules.nodes import Node, Number
from montecarlo.errors import InputError


class Gap(NamedTuple):
    """Trials in which a column has no value."""

    present: Node
    complaint: str
    # A roll that was not made compares as false; a division by zero must not pass so quietly.
    compares_false: bool = False


class Count(NamedTuple):
    """`scale * amount` is added to a counter."""

    counter: str
    scale: Number
    amount: Node


class Check(NamedTuple):
    broken: Node
    complaint: str
    # The solver rolls each die afresh, so it need not carry what such a check reads.
    sampling_only: bool = False


class Sentence(NamedTuple):
    mask: Node
    text: str
    serial: int


@dataclass(frozen=True)
class Blank:
    """A place in a sentence that the narrator fills from a node."""

    node: Node
    style: str = ""
    words: tuple[str, ...] | None = None


BLANK_OPENS, BLANK_CLOSES = "\x02", "\x03"


class Record(Graph):
    """A graph with the effects that hang on it, and the mask of the `when` blocks now open."""

    def __init__(self, *, narrating: bool = False) -> None:
        super().__init__()
        self.narrating = narrating
        self.mask = self.true
        # For each label, the trials that have rolled it.
        self.labels: dict[str, Node] = {}
        self.rolls: list[Node] = []
        # Rolls that mean nothing to a reader, such as the die behind a random choice.
        self.unspoken: set[Node] = set()
        self.counts: list[Count] = []
        self.checks: list[Check] = []
        self.sentences: list[Sentence] = []
        self.blanks: list[Blank] = []

    def given(self, name: str, low: Number, high: Number, real: bool = False) -> Node:
        return self.node("given", (), low, high, real, name)

    def require(self, condition: Node, complaint: str) -> None:
        """Fail the run if the condition is false in any trial under the mask."""
        if not self.mask.implies(condition):
            self.checks.append(Check(self.both(self.mask, self.negated(condition)), complaint))

    def count(self, counter: str, amount: Node, mask: Node) -> None:
        # Splitting "one of two fractions" into two whole counts keeps floats out of the hot loop.
        if amount.op == "select" and amount.real:
            case, yes, no = amount.args
            self.count(counter, yes, self.both(mask, case))
            self.count(counter, no, self.both(mask, self.negated(case)))
        elif amount.is_constant:
            self.counts.append(Count(counter, amount.low, mask))
        else:
            self.counts.append(Count(counter, 1, self.select(mask, amount, self.false)))

    def blank(self, blank: Blank) -> str:
        self.blanks.append(blank)
        return f"{BLANK_OPENS}{len(self.blanks) - 1}{BLANK_CLOSES}"

    @contextmanager
    def recording(self) -> Iterator[None]:
        token = _CURRENT.set(self)
        try:
            yield
        finally:
            _CURRENT.reset(token)


_CURRENT: ContextVar[Record] = ContextVar("record")


def current() -> Record:
    try:
        return _CURRENT.get()
    except LookupError:
        raise InputError(
            "Columns, when() and the like work only inside a scenario's start, step, finished and metrics, "
            "and the engine calls those itself: use mc.run(scenario)."
        ) from None
