"""Watches a rule's `when` blocks for Python that would change every trial."""

import re
import sys
from collections import deque
from collections.abc import Iterator
from inspect import CO_GENERATOR
from itertools import count, islice
from operator import is_
from types import CellType, FrameType
from typing import Any

import numpy as np
from pydantic import BaseModel

from montecarlo.engine.ir.node import Node
from montecarlo.engine.ir.ops import TABLES, Op
from montecarlo.engine.ir.record import Gap, Record, SlipError
from montecarlo.engine.language.column import Column, lift
from montecarlo.engine.language.flow import flow_of
from montecarlo.engine.language.pool import Pool, is_same_outside
from montecarlo.engine.language.reachable import Globals, contents, globals_of, is_users, name_of, reach
from montecarlo.engine.language.state import State

# A block in a loop has containers watched until so many items are copied, or a long loop would crawl.
_MAX_COPIED, _COST_OF_AN_OBJECT = 2000, 20
_UNSET: Any = object()
_FOR_ALL = "`when` confines only rolls and the state"
_JUMP = (
    "{} is left by `return`, `break`, `continue` or an exception. Python then skips what follows in every "
    f"trial, since {_FOR_ALL}. To return a value, write `return mc.where(condition, this, that)`. To skip "
    "the rest, put it under `with mc.when(~condition):`. To stop a loop, keep a column such as "
    "`done = done | hit`, and put each round under `with mc.when(~done):`."
)
_ADVANCE = (
    "{} takes from the iterator {!r}. That moves it on in every trial, since "
    f"{_FOR_ALL}. Keep a count of those taken, in the state or as a column, and read "
    "`mc.pick(taken, values)`. For cards, use dice.deck."
)


def is_watched(frame: FrameType) -> bool:
    """The built-in games are watched by the tests, which spares every run the work."""
    return not frame.f_globals.get("__name__", "").startswith("montecarlo.")


def place_of(frame: FrameType) -> str:
    return f"line {frame.f_lineno}, in {frame.f_code.co_name}"


def watches(frame: FrameType | None, record: Record, test: Node) -> list["Watch"]:
    """A watch on the function that opens the block, and on any that opens it through `contextlib`."""
    found = []
    while frame is not None and is_watched(frame):
        if not _is_contextlib(frame):
            block = flow_of(frame.f_code).block_at(frame.f_lasti)
            found += [] if block is None else [Watch(frame, block, record, test)]
            if not (frame.f_code.co_flags & CO_GENERATOR and _is_contextlib(frame.f_back)):
                break
        frame = frame.f_back
    return found


def _is_contextlib(frame: FrameType | None) -> bool:
    return frame is not None and frame.f_globals.get("__name__") == "contextlib"


class Watch:
    """What a function's Python values were as a block opened, of those that outlive the block."""

    def __init__(self, frame: FrameType, block: int, record: Record, test: Node) -> None:
        code = frame.f_code
        self._frame, self._block, self._flow = frame, block, flow_of(code)
        self._record, self._test, self._mask = record, test, record.mask
        self._labels = len(record.labels)
        self._title = f"The `when` block at {place_of(frame)},"
        self._lasting = sorted(self._flow.read_after(block).union(code.co_freevars))
        self._at_entry = variables = dict(frame.f_locals)
        # What an earlier round of a loop left behind is no value for the other trials.
        known = self._flow.set_before(frame.f_lasti).union(code.co_freevars)
        self._variables = {name: variables[name] for name in known if name in variables}
        given = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        roots = {name: variables[name] for name in (*self._lasting, *given) if name in variables}
        met: dict[int, Any] = {}
        self._own, self._shared = [], []
        copied = record.copied.get((code, block), 0)
        if copied < _MAX_COPIED:
            # A scenario's parameters are as lasting as globals, and may be as large.
            own = {name: each for name, each in roots.items() if not isinstance(each, BaseModel)}
            self._own = list(reach(own, met, through_code=False))
            copied += sum(len(held) for *_, held in self._own)
        if (spent := record.copied.get(code, 0)) < _MAX_COPIED or (code, block) not in record.copied:
            roots |= {f"<{n}>": each for n, each in enumerate(globals_of(frame.f_globals, code))}
            self._shared = [each for each in reach(roots, {}, through_code=True) if id(each[1]) not in met]
            record.copied[code] = spent + sum(len(held) + _COST_OF_AN_OBJECT for *_, held in self._shared)
        record.copied[code, block] = copied

    def close(self, *, by_exception: bool) -> None:
        record, frame = self._record, self._frame
        if by_exception:  # it matters only if the rule catches the exception and goes on
            record.slips[self] = _JUMP.format(self._title)
            return
        if self._flow.jumps_out(self._block, frame.f_lasti):
            if not self._flow.is_last(self._block):
                raise SlipError(_JUMP.format(self._title))
            self._await_return()
        now = frame.f_locals
        for name in self._lasting:
            if name in now and now[name] is not self._at_entry.get(name, _UNSET):
                self._require(name, self._is_confined(self._variables.get(name, _UNSET), now[name]))
        for name, holder, before in self._own:
            self._compare(name, holder, before, may_grow=False)
        for name, holder, before in self._shared:
            # A dict that outlives the rule and only gains keys is a cache.
            self._compare(name, holder, before, may_grow=isinstance(holder, dict))

    def _compare(self, name: str, holder: Any, before: dict[Any, Any], *, may_grow: bool) -> None:
        if isinstance(holder, tuple):
            return
        after = contents(holder)
        if before.keys() == after.keys() and all(map(is_, before.values(), after.values())):
            return
        if isinstance(holder, Iterator) and not is_users(type(holder).__module__):
            if before != after and not self._numbers_a_label(holder, before):
                raise SlipError(_ADVANCE.format(self._title, name))
            return
        for key in before if may_grow else before | after:
            old, new = before.get(key, _UNSET), after.get(key, _UNSET)
            if old is new:
                continue
            if not self._is_confined(old, new) or (old is _UNSET and self._flow.is_counted(name)):
                _put_back(holder, before, after)
                self._require(name_of(name, holder, key), False)

    def _numbers_a_label(self, iterator: Any, before: dict[Any, Any]) -> bool:
        """A count that only tells rolls apart does no harm by running ahead."""
        labels = " ".join(islice(self._record.labels, self._labels, None))
        return isinstance(iterator, count) and re.findall(r"\d+", before["at"])[0] in re.findall(
            r"\d+", labels
        )

    def _require(self, name: str, is_confined: bool) -> None:
        if not is_confined:
            raise SlipError(
                f"{self._title} changes the Python value {name!r}. That changes it for every trial, since "
                f"{_FOR_ALL}. Keep it in the state, or choose it outside the block: "
                f"`{name} = mc.where(condition, new_value, old_value)`, or the like for one item."
            )

    def _await_return(self) -> None:
        """A function may end by returning from the block, but only a profiler is shown what it returns."""
        earlier = sys.getprofile()

        def see(frame: FrameType, event: Any, value: Any) -> None:
            if event == "return" and frame is self._frame:
                sys.setprofile(earlier)
            if earlier:
                earlier(frame, event, value)
            if event == "return" and frame is self._frame and not self._is_confined(_UNSET, value):
                self._record.slips[self] = _JUMP.format(self._title)

        if earlier is None or callable(earlier):  # cProfile's could not be put back
            sys.setprofile(see)

    def _is_confined(self, old: Any, new: Any) -> bool:
        """Whether the trials outside the block are none the worse for the change."""
        if new is _UNSET:
            return False
        if isinstance(new, Pool):
            if old is _UNSET or old is None:
                return any(gap.present.implies(self._mask) for gap in new._gaps)
            return isinstance(old, Pool) and is_same_outside(old, new, self._mask)
        if isinstance(old, Pool):
            return False
        if old is _UNSET or (old is None and _columns_in(new)):
            return new is None or isinstance(new, State) or self._confine(new)
        if isinstance(old, Column) or isinstance(new, Column):
            if not all(isinstance(each, Column | int | float | np.number) for each in (old, new)):
                return False
            return self._outside(lift(old)._node) is self._outside(lift(new)._node)
        before, after = contents(old), contents(new)
        if before or after:
            return before.keys() == after.keys() and all(
                before[key] is after[key] or self._is_confined(before[key], after[key]) for key in before
            )
        return type(old) is type(new) and (old == new) is True

    def _confine(self, value: Any) -> bool:
        """Columns born in the block have no value outside it, unless they say what the others get."""
        for column in (columns := _columns_in(value)):
            node = column._node
            if node.is_constant or self._mask.is_constant or self._outside(node) is not node:
                continue
            if any(gap.present.implies(self._test) or gap.present is self._mask for gap in column._gaps):
                continue
            if any(column is older for older in _columns_in(self._at_entry, of_state=True)):
                if column is value:
                    return False
                continue
            complaint = (
                f"{self._title} works out a value that is then used in trials that did not enter it. Use it "
                "inside the block, or say what the others get: mc.where(condition, value, 0)."
            )
            column._gaps += (Gap(self._mask, complaint),)
        return bool(columns)

    def _outside(self, node: Node) -> Node:
        """What the node comes to in the trials that fail the test."""
        record, test = self._record, self._test
        if test.is_constant:
            return node
        oldest = (test.args[0] if test.op is Op.NOT else test).serial
        known: dict[Node, Node] = {}
        waiting = [node]
        while waiting:
            each = waiting.pop()
            if each.serial < oldest or each.is_constant or each.op in (Op.ROLL, Op.BINOMIAL, Op.UNIFORM):
                known[each] = each
            elif each.fact == ~test.fact:
                known[each] = record.true
            elif each.is_bit and (each.implies(test) or each.implies(self._mask)):
                known[each] = record.false
            elif missing := [arg for arg in each.args if arg not in known]:
                waiting += [each, *missing]
            else:
                args = tuple(known[arg] for arg in each.args)
                known[each] = each if args == each.args or each.op in TABLES else record.copy(each, args)
        return known[node]


def _columns_in(value: Any, *, of_state: bool = False) -> list[Column]:
    found = [value]
    for _, thing, held in reach({"": value}, {}, through_code=False):
        found += (held or getattr(thing, "__dict__", {})).values()
    if of_state:
        states = {id(each._values): each._values for each in found if isinstance(each, State)}
        found += [column for values in states.values() for column in values.values()]
    return [each for each in found if isinstance(each, Column)]


def _put_back(holder: Any, before: dict[Any, Any], after: dict[Any, Any]) -> None:
    """Undo a change, or a second run would find nothing changed and let it pass."""
    if isinstance(holder, list | deque | bytearray):
        holder.clear()
        holder.extend(before.values())
    elif isinstance(holder, dict | set):
        holder.clear()
        holder.update(before)
    elif isinstance(holder, np.ndarray):
        holder.flat[:] = list(before.values())
    else:
        for key, new in after.items():
            if (old := before.get(key, _UNSET)) is new:
                continue
            if isinstance(holder, Globals):
                holder.variables.pop(key) if old is _UNSET else holder.variables.update({key: old})
            else:
                name = "cell_contents" if isinstance(holder, CellType) else key
                delattr(holder, name) if old is _UNSET else setattr(holder, name, old)
