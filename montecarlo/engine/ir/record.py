"""The record of one scenario method: its rolls, counts, sentences and checks, in order."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn, cast

from montecarlo.dice.dice import IN_RULES
from montecarlo.dice.typography import BLANK_CLOSES as BLANK_CLOSES
from montecarlo.dice.typography import BLANK_OPENS as BLANK_OPENS
from montecarlo.engine.ir.graph import Graph
from montecarlo.engine.ir.member_tables import Tables
from montecarlo.engine.ir.node import Node, Number
from montecarlo.engine.ir.ops import Op
from montecarlo.errors import InputError
from montecarlo.policy.policy import Policy


class SlipError(InputError):
    """A rule uses Python in a way that would give a wrong number, whatever the values in the state."""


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


class Decision(NamedTuple):
    """One place where the rules consult a policy."""

    key: str
    side: str
    options: tuple[Any, ...]
    policy: Policy
    mask: Node
    seen: dict[str, Node]
    # The names in `seen` that are a yes or no, and those that follow from the step's number alone.
    flags: frozenset[str]
    timely: frozenset[str]
    clock: Node
    # For each option, the name in `seen` that says whether it is open, or "" if it always is.
    legal: tuple[str, ...]
    # The place of the option taken, and the DECIDE node behind it if the policy is open.
    taken: Node
    node: Node | None


class Sentence(NamedTuple):
    mask: Node
    text: str
    serial: int
    # Whether the engine wrote it, to tell of a pool or a card.
    is_automatic: bool = False


@dataclass(frozen=True)
class Blank:
    """A place in a sentence that the narrator fills from a node."""

    node: Node
    style: str = ""
    words: tuple[str, ...] | None = None


@dataclass(eq=False)
class Block:
    """A `when` block. The nodes first made in it have serials from `opened` up to `closed`."""

    mask: Node
    opened: int
    closed: int
    inner: list["Block"]


# How far from its start a draft lets each value of the state be. See program/ranges.py.
DRAFT_ROOM = 128


class Record(Graph):
    """A graph, its side effects, and the mask of the `when` blocks now open."""

    def __init__(self, *, narrating: bool = False, is_draft: bool = False) -> None:
        super().__init__()
        self.narrating = narrating
        self.is_draft = is_draft
        self.mask = self.true
        # The blocks that have closed inside the innermost open one. At the end, the outermost.
        self.blocks: list[Block] = []
        # Without tables, a chosen member is read and changed through a mask for each member.
        self.tables: Tables | None = None
        self.has_tables = False
        # For a counter of each member of a list, a table of what has been added to them.
        self._tallies: dict[tuple[str, ...], Node] = {}
        # For each label, the trials that have rolled it.
        self.labels: dict[str, Node] = {}
        self.rolls: list[Node] = []
        # Rolls that mean nothing to a reader, such as the die behind a random choice.
        self.unspoken: set[Node] = set()
        self.counts: list[Count] = []
        # The same amounts, summed for each counter and scale.
        self.totals: dict[tuple[str, Number], Node] = {}
        self.checks: list[Check] = []
        self.sentences: list[Sentence] = []
        self.blanks: list[Blank] = []
        # Complaints that stand unless they are withdrawn before the method ends, by who made them.
        self.slips: dict[object, str] = {}
        # For each of a user's functions and `when` blocks, the work that watching it has taken.
        self.copied: dict[object, int] = {}
        self.decisions: list[Decision] = []
        # The steps taken so far.
        self.clock = self.false

    def given(self, name: str, low: Number, high: Number, real: bool = False) -> Node:
        return self.node(Op.GIVEN, (), low, high, real, name)

    def require(self, condition: Node, complaint: str) -> None:
        """Fail the run if the condition is false in any trial under the mask."""
        if not self.mask.implies(condition):
            self.checks.append(Check(self.both(self.mask, self.negated(condition)), complaint))

    def count(self, counter: str, amount: Node, mask: Node) -> None:
        # Splitting "one of two fractions" into two whole counts keeps floats out of the hot loop.
        if amount.op is Op.SELECT and amount.real:
            case, yes, no = amount.args
            self.count(counter, yes, self.both(mask, case))
            self.count(counter, no, self.both(mask, self.negated(case)))
            return
        scale, amount = (
            (amount.low, mask) if amount.is_constant else (1, self.select(mask, amount, self.false))
        )
        if scale and not amount.is_exactly(0):
            self.counts.append(Count(counter, scale, amount))
            so_far = self.totals.get((counter, scale), self.false)
            total = self.totals[counter, scale] = self.apply(Op.ADD, so_far, amount)
            if so_far.serial < total.serial:
                self.updates.setdefault(total, (mask, so_far))

    def count_for_one(self, counters: tuple[str, ...], index: Node, amount: Node) -> None:
        """Add a whole number to `counters[index]`, under the mask."""
        assert self.tables is not None
        if not (added := self.select(self.mask, amount, self.false)).is_exactly(0):
            table = self._tallies.get(counters) or self.tables.holding([self.false] * len(counters))
            total = self.apply(Op.ADD, self.tables.load(table, index), added)
            self._tallies[counters] = self.tables.store(table, index, total, self.mask)

    @contextmanager
    def with_tables(self) -> Iterator[None]:
        """For a step. At its end, each counter gets what `count_for_one` has gathered for it."""
        tables = self.tables = Tables(self, self.mask)
        yield
        for counters, table in self._tallies.items():
            for counter, amount in zip(counters, tables.members(table), strict=True):
                self.count(counter, amount, self.true)
        self.tables, self.has_tables = None, tables.is_used

    def blank(self, blank: Blank) -> str:
        self.blanks.append(blank)
        return f"{BLANK_OPENS}{len(self.blanks) - 1}{BLANK_CLOSES}"

    @contextmanager
    def recording(self) -> Iterator[None]:
        token, in_rules = _CURRENT.set(self), IN_RULES.set(True)
        try:
            yield
        finally:
            _CURRENT.reset(token)
            IN_RULES.reset(in_rules)
            self._applied.clear()  # or the garbage collector would scan it for as long as the record is kept
        if self.slips:
            raise SlipError(next(iter(self.slips.values())))


class _NoRecord:
    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("__"):
            raise AttributeError(name)
        raise InputError(
            "Columns, when() and the like work only inside a scenario's start, step, finished and metrics, "
            "and the engine calls those itself: use mc.run(scenario)."
        )


_CURRENT: ContextVar[Record] = ContextVar("record", default=cast(Record, _NoRecord()))  # noqa: B039
# The record being made. Every operation asks for it, so this is not wrapped in a function.
current = _CURRENT.get
