"""Where a function goes after a `with` block, from its bytecode, which even a bare prompt has."""

import dis
import sys
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, lru_cache
from types import CodeType
from typing import Any

_JUMPS = frozenset(dis.hasjrel + dis.hasjabs)
_GOTOS = ("JUMP_FORWARD", "JUMP_BACKWARD", "JUMP_BACKWARD_NO_INTERRUPT")
_IDLE = ("NOP", "NOT_TAKEN", "EXTENDED_ARG", *_GOTOS)
_ENDS = ("RETURN_VALUE", "RETURN_CONST", "RAISE_VARARGS", "RERAISE")
# With no constant but None, these can only close the blocks round about and return.
_LEAVING = ("LOAD_CONST", "PRECALL", "CALL", "POP_TOP", "RETURN_VALUE", "RETURN_CONST")

# What a block's handler pops once it is done with the exception.
_LEFT_ON_THE_STACK = 3 if sys.version_info >= (3, 14) else 2


class Flow:
    """One function's instructions. A place is an index into them, and a block goes by its handler's place."""

    def __init__(self, code: CodeType) -> None:
        bytecode: Any = dis.Bytecode(code)
        self._steps: list[dis.Instruction] = list(bytecode)
        self._offsets = [step.offset for step in self._steps]
        self._handlers = {
            place: self._place(entry.target)
            for entry in bytecode.exception_entries
            for place in range(self._place(entry.start), self._place(entry.end - 1) + 1)
        }
        self._arguments = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        self.is_counted = cache(self._is_counted)
        self.block_at = cache(self._block_at)
        self.read_after = cache(self._read_after)
        self.set_before = cache(self._set_before)
        self.jumps_out = cache(self._jumps_out)

    def _block_at(self, offset: int) -> int | None:
        """The `with` block that the instruction at this offset opens, or else lies in."""
        return next(self._blocks_round(self._place(offset) + 1), None)

    def _read_after(self, block: int) -> frozenset[str]:
        """The variables whose values at the end of the block may yet be read."""
        names = {name for step in self._steps for reads, name in _uses(step) if reads}
        return frozenset(name for name in names if self._is_read(name, self._after(block)))

    def _set_before(self, offset: int) -> frozenset[str]:
        """The variables that are given a value above this offset."""
        steps = self._steps[: self._place(offset)]
        return frozenset(name for step in steps for reads, name in _uses(step) if not reads).union(
            self._arguments
        )

    def _jumps_out(self, block: int, offset: int) -> bool:
        """Whether the block, closed at this offset, goes on in another way than from its end."""
        place = self._place(offset)
        if block in self._blocks_round(place):  # closed early by hand, as an ExitStack may be
            return False
        return not self._alike(self._find("POP_TOP", place) + 1, self._after(block), set())

    def is_last(self, block: int) -> bool:
        """Whether nothing follows the block but the function's end."""
        place = self._landing(self._after(block))
        while (step := self._steps[place]).opname in _LEAVING and not (
            "CONST" in step.opname and step.argval is not None
        ):
            if step.opname in _ENDS:
                return True
            place = self._landing(place + 1)
        return False

    def _is_counted(self, name: str) -> bool:
        """Whether the function asks for this variable's `len`, or tests it with `if`."""
        return any(
            (True, name) in _uses(step)
            and (before.argval == "len" or after.opname.endswith(("IF_TRUE", "IF_FALSE", "TO_BOOL")))
            for before, step, after in zip(self._steps, self._steps[1:], self._steps[2:], strict=False)
        )

    def _place(self, offset: int) -> int:
        return bisect_right(self._offsets, offset) - 1

    def _find(self, opname: str, start: int) -> int:
        return next(place for place in range(start, len(self._steps)) if self._steps[place].opname == opname)

    def _blocks_round(self, place: int) -> Iterator[int]:
        while place in self._handlers:
            place = self._handlers[place]
            if self._steps[place + 1].opname == "WITH_EXCEPT_START":
                yield place

    def _after(self, block: int) -> int:
        """The statement after the block: where its handler goes once it has swallowed an exception."""
        return self._find("POP_EXCEPT", self._find("POP_TOP", block)) + 1 + _LEFT_ON_THE_STACK

    def _next(self, place: int) -> list[int]:
        step = self._steps[place]
        if step.opname in _ENDS:
            return []
        if step.opcode not in _JUMPS:
            return [place + 1]
        target = self._place(step.argval)
        if step.opname in _GOTOS:
            return [target]
        return [target, place + 1] if step.opname.endswith("IF_TRUE") else [place + 1, target]

    def _landing(self, place: int) -> int:
        while self._steps[place].opname in _IDLE:
            (place,) = self._next(place)
        return place

    def _alike(self, a: int, b: int, met: set[tuple[int, int]]) -> bool:
        """Whether the same happens from both places on. The compiler copies short endings."""
        a, b = self._landing(a), self._landing(b)
        if a == b or (a, b) in met:
            return True
        met.add((a, b))
        return _meaning(self._steps[a]) == _meaning(self._steps[b]) and all(
            self._alike(*pair, met) for pair in zip(self._next(a), self._next(b), strict=True)
        )

    def _is_read(self, name: str, start: int) -> bool:
        waiting, met = [start], set()
        while waiting:
            if (place := waiting.pop()) not in met:
                met.add(place)
                reads = next((reads for reads, used in _uses(self._steps[place]) if used == name), None)
                if reads:
                    return True
                waiting += self._next(place) if reads is None else []
        return False


@lru_cache(maxsize=1024)
def flow_of(code: CodeType) -> Flow:
    return Flow(code)


def _meaning(step: dis.Instruction) -> object:
    if step.opname.endswith(("IF_TRUE", "IF_FALSE")):
        return "POP_JUMP" in step.opname
    if step.opcode in _JUMPS:
        return step.opname
    return _uses(step) or (step.opname, step.argval)


def _uses(step: dis.Instruction) -> list[tuple[bool, str]]:
    """Whether it reads or sets each variable that it names. From Python 3.13 it may name two."""
    if step.opcode not in dis.haslocal + dis.hasfree or step.opname in ("LOAD_FAST_AND_CLEAR", "MAKE_CELL"):
        return []
    verbs = [word for word in step.opname.split("_") if word in ("LOAD", "STORE", "DELETE")]
    names = step.argval if isinstance(step.argval, tuple) else (step.argval,)
    return [(verb == "LOAD", name) for verb, name in zip(verbs, names, strict=False)]
