"""Turns recorded nodes into a flat list of numpy calls on the narrowest types that cannot wrap."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from montecarlo.dice import Dice
from montecarlo.engine.rules.nodes import Node, needed_for
from montecarlo.errors import InputError

Array = NDArray[Any]

_TYPES = tuple(np.dtype(name) for name in ("int8", "int16", "int32", "int64", "float64"))
_BYTE, _REAL = 0, 4
_UFUNCS: dict[str, Any] = {"and": np.bitwise_and, "or": np.bitwise_or}
_KEEPING_TYPE = {np.add, np.subtract, np.multiply, np.bitwise_and, np.bitwise_or, np.bitwise_xor}
_COMPARISONS = ("less", "less_equal", "equal")
# A table with few steps in it is quicker to add up from comparisons than to index.
_MOST_STAIRS = 6


class DiceSource(Protocol):
    def roll(self, dice: Dice, label: str, mask: Array) -> Array:
        """A total for each row. Rows outside the mask may get any total that the dice can give."""


@lru_cache(maxsize=4096)
def _width(low: float, high: float) -> int:
    for width, bits in enumerate((7, 15, 31, 63)):
        if -(1 << bits) <= low and high < 1 << bits:
            return width
    raise InputError(
        f"A value in the rules could run from {low:.3g} to {high:.3g}, which is too wide for 64 bits. "
        "Keep it in bounds with mc.clamp(value, low, high)."
    )


def _width_of(node: Node) -> int:
    return _REAL if node.real else _width(node.low, node.high)


def type_for(low: float, high: float, real: bool = False) -> np.dtype[Any]:
    return _TYPES[_REAL if real else _width(low, high)]


def _against_constant(ufunc: np.ufunc, values: Array, constant: Array) -> Array:
    # numpy's minimum and maximum are many times slower against a scalar than against an array.
    filled = np.empty_like(values)
    filled.fill(constant)
    return ufunc(values, filled, out=filled)  # type: ignore[no-any-return]


def _roll(dice: Dice, label: str, source: DiceSource, mask: Array) -> Array:
    return source.roll(dice, label, mask)


def _choose(mask: Array, options: tuple[Array, Array]) -> Array:
    return np.where(mask, *options)


def _pair(yes: Array, no: Array) -> tuple[Array, Array]:
    return yes, no


def _floor(values: Array, kind: np.dtype[Any]) -> Array:
    return np.floor(values).astype(kind)


class Tape:
    """Computes `outputs` from arrays for the `given` nodes, each in the type that `type_for` names.

    With `one_shape`, all given arrays must have the same shape, and results overwrite spent operands.
    """

    def __init__(self, given: Sequence[Node], outputs: Sequence[Node], *, one_shape: bool = False) -> None:
        writer = _Writer(given)
        for node in needed_for(list(outputs), list(given)):
            writer.write(node)
        self._outputs = [writer.fetch(node, _width_of(node)) for node in outputs]
        self._given_count = len(given)
        self._registers: list[Any] = [*writer.registers, None]
        reusable = writer.overwritable if one_shape else {}
        self._code = _with_spent_registers(writer.code, set(self._outputs), reusable)

    def __call__(self, arrays: Sequence[Array], dice: DiceSource | None = None) -> list[Array]:
        """The outputs, which may share memory with the inputs. A constant comes back with no dimensions."""
        registers = self._registers.copy()
        registers[: self._given_count + 1] = dice, *arrays
        for kernel, out, a, b, spent_a, spent_b, into in self._code:
            if into:
                result = kernel(registers[a], registers[b], out=registers[into])
            else:
                result = kernel(registers[a], registers[b])
            # Freed at once, an array's memory is used again while it is still in the cache.
            registers[spent_a] = registers[spent_b] = None
            registers[out] = result
        return [registers[out] for out in self._outputs]


_Call = tuple[Callable[[Any, Any], Any], int, int, int]


def _with_spent_registers(
    code: list[_Call], kept: set[int], overwritable: Mapping[int, list[int]]
) -> list[Any]:
    """Each call, with the operands that it is the last to read (or -1), and one to overwrite (or 0)."""
    read_later, marked = set(kept), []
    for kernel, out, a, b in reversed(code):
        into = next((each for each in overwritable.get(out, ()) if each not in read_later), 0)
        marked.append((kernel, out, a, b, -1 if a in read_later else a, -1 if b in read_later else b, into))
        read_later.update((a, b))
    return marked[::-1]


class _Writer:
    """Writes two-argument calls. Register 0 holds the dice, then come the given arrays."""

    def __init__(self, given: Sequence[Node]) -> None:
        self.registers: list[Any] = [None] * (1 + len(given))
        self.code: list[_Call] = []
        # For a call's register, the operands whose memory could hold its result.
        self.overwritable: dict[int, list[int]] = {}
        self._fresh: set[int] = set()
        self._homes = {node: (1 + index, _width_of(node)) for index, node in enumerate(given)}
        self._casts: dict[tuple[Node, int], int] = {}
        self._constants: dict[tuple[Any, int], int] = {}
        self._types = [self._keep(kind) for kind in _TYPES]

    def fetch(self, node: Node, width: int) -> int:
        if node.op == "constant":
            return self._constant(node.low, width)
        register, stored_width = self._homes[node]
        if stored_width == width:
            return register
        if (node, width) not in self._casts:
            self._casts[node, width] = self._call(np.ndarray.astype, register, self._types[width])
        return self._casts[node, width]

    def write(self, node: Node) -> None:
        op, args = node.op, node.args
        if op == "constant":
            return
        width = _width_of(node)
        if op == "roll":
            register = self._call(partial(_roll, *node.detail), 0, self.fetch(args[0], _BYTE))
        elif op == "not":
            register = self._call(np.bitwise_xor, self.fetch(args[0], _BYTE), self._constant(1, _BYTE))
        elif op == "floor":
            register = self._call(_floor, self.fetch(args[0], _REAL), self._types[width])
        elif op == "select":
            register = self._select(args[0], args[1], args[2], width)
        elif op == "look_up":
            register = self._look_up(args[0], node.detail[0], node.detail[1], width)
        else:
            width = max(width, _width_of(args[0]), _width_of(args[1]))
            register = self._binary(op, args[0], args[1], width)
            width = _BYTE if op in _COMPARISONS else width
        self._homes[node] = register, width

    def _binary(self, op: str, a: Node, b: Node, width: int) -> int:
        kernel = _UFUNCS.get(op) or getattr(np, op)
        if op in _COMPARISONS:
            return self._compare(kernel, self.fetch(a, width), self.fetch(b, width))
        if op in ("minimum", "maximum") and (a.is_constant or b.is_constant):
            kernel = partial(_against_constant, kernel)
            a, b = (b, a) if a.is_constant else (a, b)
        return self._call(kernel, self.fetch(a, width), self.fetch(b, width))

    def _compare(self, kernel: Any, a: int, b: int) -> int:
        return self._call(np.ndarray.view, self._call(kernel, a, b), self._types[_BYTE])

    def _select(self, mask: Node, yes: Node, no: Node, width: int) -> int:
        if width == _REAL and not no.is_exactly(0):
            options = self._call(_pair, self.fetch(yes, width), self.fetch(no, width))
            return self._call(_choose, self.fetch(mask, _BYTE), options)
        # no + mask * (yes - no). The difference may wrap, but the sum wraps back.
        if no.is_exactly(0):
            return self._call(np.multiply, self.fetch(mask, width), self.fetch(yes, width))
        if yes.is_constant and no.is_constant:
            change = self._constant(yes.low - no.low, width)
        else:
            change = self._call(np.subtract, self.fetch(yes, width), self.fetch(no, width))
        return self._call(
            np.add, self._call(np.multiply, self.fetch(mask, width), change), self.fetch(no, width)
        )

    def _look_up(self, index: Node, first: int, values: tuple[Any, ...], width: int) -> int:
        stairs = [(first + 1 + at, new - old) for at, (old, new) in enumerate(pairwise(values)) if new != old]
        if width == _REAL or len(stairs) > _MOST_STAIRS:
            room = _width(min(index.low, 0), max(index.high, len(values)))
            place = self._call(np.subtract, self.fetch(index, room), self._constant(first, room))
            return self._call(np.ndarray.take, self._keep(np.array(values, _TYPES[width])), place)
        total = self._constant(values[0], width) if values[0] else None
        narrow = _width_of(index)
        for edge, rise in stairs:
            term = self._compare(np.greater_equal, self.fetch(index, narrow), self._constant(edge, narrow))
            if rise != 1 or width != _BYTE:
                wide = self._call(np.ndarray.astype, term, self._types[width]) if width else term
                term = self._call(np.multiply, wide, self._constant(rise, width))
            total = term if total is None else self._call(np.add, total, term)
        assert total is not None  # a table with no stairs is a constant
        return total

    def _constant(self, value: Any, width: int) -> int:
        if (value, width) not in self._constants:
            half = 1 << ((8 << width) - 1)
            wrapped = value if width == _REAL else (value + half) % (2 * half) - half
            self._constants[value, width] = self._keep(np.array(wrapped, _TYPES[width]))
        return self._constants[value, width]

    def _keep(self, value: Any) -> int:
        self.registers.append(value)
        return len(self.registers) - 1

    def _call(self, kernel: Any, a: int, b: int) -> int:
        out = self._keep(None)
        self.code.append((kernel, out, a, b))
        if kernel in _KEEPING_TYPE:
            self.overwritable[out] = [each for each in (a, b) if each in self._fresh]
        self._fresh.add(out)
        return out
