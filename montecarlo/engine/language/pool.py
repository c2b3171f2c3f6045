"""`Pool`: dice or cards that a rule can read, held as how many show each face or more.

Every reading goes down the faces with a running value. So the solver, which also goes down the faces,
need not remember the dice that it has passed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, reduce
from itertools import accumulate, pairwise
from numbers import Integral
from operator import or_
from typing import Any, NoReturn

from montecarlo.dice import Dice
from montecarlo.engine.ir.node import Node
from montecarlo.engine.ir.record import Blank, Gap, current
from montecarlo.engine.language.column import Column, Value, clamp, condition, lift, maximum, minimum, where
from montecarlo.errors import InputError, suggest

Faces = Value | str | Callable[[Any], Column | bool]
_NO_SUCH_DIE = (
    "A rule reads a die of a pool in trials where the pool has too few. Say what those get, as in "
    "pool[2].otherwise(0), or read pool.total or pool[:3].total."
)


@dataclass(frozen=True, eq=False, repr=False)
class Pool:
    """Dice that were rolled together, sorted from the highest down. `dice.pool` makes one.

    `pool[0]` is the highest die, `pool[-1]` the lowest and `pool[:3]` a pool of the best three. `a + b` is
    both pools together, and in `a - b` each die of `b` cancels one like it.
    """

    # The faces that it can show, from the highest; and how many dice show one of them or more.
    _faces: tuple[int, ...]
    _counted: Callable[[int], Column]
    _size: Column
    _gaps: tuple[Gap, ...] = ()
    # For cards that have names, the name of each face from 0.
    _names: tuple[str, ...] = ()
    # If its dice are all of one kind: that kind, and what rolls so many more under a label.
    _source: tuple[Dice, Callable[[Dice, str, Column], Pool]] | None = None
    # The pool that this is a reroll of, and the trials that rerolled.
    _before: tuple[Pool, Node] | None = None

    @property
    def size(self) -> Column:
        """The number of dice."""
        return self._reading(self._size)

    @property
    def total(self) -> Column:
        """The sum of the dice."""
        self._require_numbers()
        drops = zip(self._faces, (*self._faces[1:], 0), strict=False)
        return self._reading(sum((self._at_least(face) * (face - lower) for face, lower in drops), lift(0)))

    @property
    def highest(self) -> Column:
        """The highest die, or 0 if there is none."""
        return self._end(0)

    @property
    def lowest(self) -> Column:
        """The lowest die, or 0 if there is none."""
        return self._end(-1)

    @property
    def largest_set(self) -> Column:
        """The most dice that show one face."""
        return self._reading(maximum(0, *map(self._showing, self._faces)))

    def sets(self, size: Value) -> Column:
        """The number of faces that at least so many dice show. Three alike are one set, even for size 2."""
        return self._reading(sum((self._showing(face) >= maximum(size, 1) for face in self._faces), lift(0)))

    def count(
        self, face: Faces | None = None, *, at_least: Value | None = None, at_most: Value | None = None
    ) -> Column:
        """The number of dice that `only` would keep."""
        return self.only(face, at_least=at_least, at_most=at_most).size

    def only(
        self, face: Faces | None = None, *, at_least: Value | None = None, at_most: Value | None = None
    ) -> Pool:
        """The dice that show this face and are within the bounds. `face` may be a function that tests one."""
        if isinstance(face, str) and face not in self._names:
            raise InputError(f"None of these is called {face!r}. {suggest(face, self._names)}")
        is_number = not (face is None or isinstance(face, str) or callable(face))
        if is_number:
            lift(face)  # it refuses a list, which would equal no face
        if is_number or at_least is not None or at_most is not None:
            self._require_numbers()

        def passes(each: int) -> Column:
            shown = self._names[each] if self._names else each
            is_named = face is None or (face(shown) if callable(face) else shown == face)
            is_within = (at_least is None or each >= at_least) & (at_most is None or each <= at_most)
            return condition(is_named) & is_within

        tests = {each: passes(each) for each in self._faces}
        kept = tuple(each for each, test in tests.items() if test._node.high)
        first = self._faces.index(kept[0]) if kept else 0
        if (
            not kept
            or kept != self._faces[first : first + len(kept)]
            or not _all_hold(tests[f] for f in kept)
        ):
            return self._of_counts(kept, [where(tests[each], self._showing(each), 0) for each in kept])
        above = self._at_least(kept[0] + 1)
        return self._like(kept, lambda each: maximum(self._at_least(each) - above, 0))

    def beats(self, other: Pool) -> Column:
        """With both sorted and paired from the top, the number of pairs in which this pool's die is higher.

        A tie is a win for neither, and spare dice do nothing.
        """
        self._require_numbers()
        other, wins = self._fellow(other), lift(0)
        for face in self._faces:
            paired = minimum(self._at_least(face), other._size)
            wins += maximum(paired - maximum(self._at_least(face + 1), other._at_least(face)), 0)
        return other._reading(self._reading(minimum(wins, self._size._node.high)))

    def reroll(self, some: Pool, label: str = "") -> Pool:
        """The pool with some dice rolled again, as in `pool.reroll(pool.only(at_most=2), "again")`.

        Under `when`, the other trials keep their dice.
        """
        if self._source is None:
            raise InputError(
                "Only a pool of one kind of dice can be rerolled. Reroll each kind, and then add the pools."
            )
        (die, rolled), mask, some = self._source, current().mask, self._fellow(some)
        for gap in some._gaps:
            current().require(gap.present, gap.complaint)
        is_here = Column(mask, is_flag=True)
        kept = self - some._like(some._faces, lambda face: where(is_here, some._at_least(face), 0))
        fresh = rolled(die, label, minimum(self._size - kept._size, some._size._node.high))
        return replace(kept + fresh, _size=self._size, _gaps=self._gaps, _before=(self, mask))

    def __add__(self, other: Pool) -> Pool:
        other = self._fellow(other)
        faces = tuple(sorted({*self._faces, *other._faces}, reverse=True))
        both = self._like(faces, lambda face: self._at_least(face) + other._at_least(face))
        is_alike = self._source and other._source and self._source[0] == other._source[0]
        return replace(both, _gaps=self._gaps + other._gaps, _source=self._source if is_alike else None)

    def __sub__(self, other: Pool) -> Pool:
        other = self._fellow(other)
        counts = [maximum(self._showing(face) - other._showing(face), 0) for face in self._faces]
        return replace(self._of_counts(self._faces, counts), _gaps=self._gaps + other._gaps)

    def __getitem__(self, rank: Value | slice) -> Any:
        self._require_numbers()
        if not isinstance(rank, slice):
            return _Ranked(self, self._place(rank))
        if rank.step is not None:
            raise InputError("A pool is sliced without a step: pool[:3] is the highest three.")
        first = lift(0) if rank.start is None else maximum(self._place(rank.start), 0)
        last = self._size if rank.stop is None else maximum(self._place(rank.stop), 0)
        return self._like(self._faces, lambda face: maximum(minimum(self._at_least(face), last) - first, 0))

    def __iter__(self) -> Iterator[Column]:
        return (self[rank] for rank in range(self._size._node.high))

    def __len__(self) -> NoReturn:
        raise TypeError(
            "A pool's size may differ from trial to trial. Write pool.size."
        )  # list() allows this

    def __format__(self, style: str) -> str:
        if not current().narrating:
            return ""
        text = _words(self._size > 0, ["nothing", ""])
        for rank in range(self._size._node.high):
            die = _Ranked(self, lift(rank))
            shown = _words(Column(die._node), self._names) if self._names else f"{die}"
            text += _words(self._size > rank, ["", f", {shown}" if rank else shown])
        return text

    def __str__(self) -> str:
        return format(self)

    def __repr__(self) -> str:
        return f"<pool of up to {self._size._node.high}>"

    def _refuse_as_number(self, *_: Any) -> NoReturn:
        raise InputError(
            "A pool is several dice, and no one number. Read its total, highest, size or count(at_least=5), "
            "or set it against another with a.beats(b) or a - b."
        )

    __lt__ = __le__ = __gt__ = __ge__ = __eq__ = __ne__ = __bool__ = _refuse_as_number
    __radd__ = __rsub__ = __mul__ = __rmul__ = __floordiv__ = __truediv__ = _refuse_as_number

    def _at_least(self, face: float) -> Column:
        reached = [each for each in self._faces if each >= face]
        if len(reached) == len(self._faces):
            return self._size
        return self._counted(reached[-1]) if reached else lift(0)

    def _showing(self, face: int) -> Column:
        return maximum(self._at_least(face) - self._at_least(face + 1), 0)

    def _like(self, faces: tuple[int, ...], counted: Callable[[int], Column]) -> Pool:
        size = counted(faces[-1]) if faces else lift(0)
        return replace(self, _faces=faces, _counted=cache(counted), _size=size, _before=None)

    def _of_counts(self, faces: tuple[int, ...], counts: Sequence[Column]) -> Pool:
        """A part of this pool, with so many of each face."""
        so_far = dict(zip(faces, accumulate(counts), strict=True))
        return self._like(faces, lambda face: minimum(so_far[face], self._size._node.high))

    def _reading(self, value: Column) -> Column:
        return Column(value._node, gaps=tuple(dict.fromkeys(value._gaps + self._gaps)))

    def _place(self, rank: Value) -> Column:
        if isinstance(rank, Integral):
            return self._size + rank if rank < 0 else lift(rank)
        if (place := lift(rank))._node.real:
            raise InputError("A place in a pool is a whole number. Round it down with //.")
        # A count that has fallen below 0 must not turn round and count from the other end.
        current().require(
            (Column(place._node) >= 0)._node,
            "A place in a pool that varies must be 0 or more. Use mc.maximum(n, 0), and for the lowest n "
            "write pool[mc.maximum(pool.size - n, 0):].",
        )
        return place

    def _end(self, rank: int) -> Column:
        die: Column = self[rank]
        return die if self._size._node.low else self._reading(where(self._size > 0, Column(die._node), 0))

    def _fellow(self, other: Any) -> Pool:
        if not isinstance(other, Pool):
            self._refuse_as_number()
        if self._names != other._names:
            raise InputError("Cards with names go only with others from a deck of the same names.")
        return other

    def _require_numbers(self) -> None:
        if self._names:
            raise InputError(f"These cards have names, and no numbers. Write count({self._names[0]!r}).")


def is_same_outside(old: Pool, new: Pool, mask: Node) -> bool:
    """Whether the one came from the other by rerolls that were all made under this mask."""
    while new is not old and new._before and new._before[1].implies(mask):
        new = new._before[0]
    return new is old


def _words(index: Column, options: Sequence[str]) -> str:
    return current().blank(Blank(index._node, words=tuple(options)))


def _any_of(tests: Iterable[Column]) -> Column:
    return reduce(or_, tests, lift(False))


def _all_hold(tests: Iterable[Column]) -> bool:
    return all(test._node.low for test in tests)


class _Ranked(Column):
    """The die at one place in a pool. It is compared face by face, so that its value need not be kept."""

    __slots__ = ("_place", "_pool")

    def __init__(self, pool: Pool, place: Column) -> None:
        self._pool, self._place = pool, place
        faces = pool._faces or (0,)
        rises = (self._reaches(face) * (face - lower) for face, lower in pairwise(faces))
        value = clamp(sum(rises, lift(0)) + faces[-1], faces[-1], faces[0])
        present = (place >= 0) & (place < pool._size)
        gaps = pool._reading(value)._gaps + present._gaps
        super().__init__(value._node, gaps=(*gaps, Gap(present._node, _NO_SUCH_DIE, compares_false=True)))

    def _reaches(self, face: int) -> Column:
        return self._pool._at_least(face) > self._place

    def _compared(self, other: Value, plain: Callable[..., Column], passes: Callable[..., Column]) -> Column:
        """`passes` is given whether this die is over the other, and whether it is under."""
        gaps = self._gaps
        if isinstance(other, _Ranked):
            over = _any_of(self._reaches(face) & ~other._reaches(face) for face in self._pool._faces)
            under = _any_of(other._reaches(face) & ~self._reaches(face) for face in other._pool._faces)
            gaps += other._gaps
        elif isinstance(other, int):
            over, under = self._reaches(other + 1), ~self._reaches(other)
        else:
            return plain(self, other)
        return Column(passes(over, under)._node, gaps=gaps) > 0

    def __lt__(self, other: Value) -> Column:
        return self._compared(other, Column.__lt__, lambda _, under: under)

    def __le__(self, other: Value) -> Column:
        return self._compared(other, Column.__le__, lambda over, _: ~over)

    def __gt__(self, other: Value) -> Column:
        return self._compared(other, Column.__gt__, lambda over, _: over)

    def __ge__(self, other: Value) -> Column:
        return self._compared(other, Column.__ge__, lambda _, under: ~under)

    def __eq__(self, other: Value) -> Column:  # type: ignore[override]
        return self._compared(other, Column.__eq__, lambda over, under: ~over & ~under)

    def __ne__(self, other: Value) -> Column:  # type: ignore[override]
        return self._compared(other, Column.__ne__, lambda over, under: over | under)

    __hash__ = Column._refuse_one_value
