"""The one place where recorded nodes become something that can be called."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from montecarlo.engine.ir.dtypes import Array
from montecarlo.engine.ir.node import Node
from montecarlo.engine.native.kernel import NativeKernel
from montecarlo.engine.tape import DiceSource, Tape


class Kernel(Protocol):
    def __call__(self, arrays: Sequence[Array], dice: DiceSource | None = None) -> list[Array]:
        """The outputs, from an array for each given node. A constant comes back with no dimensions."""


def compile(
    given: Sequence[Node],
    outputs: Sequence[Node],
    *,
    overwriting: Sequence[Node] | None = None,
    kept: int = 0,
) -> Kernel:
    """What computes `outputs` from arrays for the `given` nodes, each in the type that `type_for` names.

    With `overwriting`, all given arrays must have one shape, and results may overwrite those that it lists.
    The first `kept` outputs share no memory with each other or any other input.
    """
    return Tape(given, outputs, overwriting=overwriting, kept=kept)


def compile_native(
    given: Mapping[Node, Array],
    outputs: Sequence[tuple[Node, Array]],
    counted: Sequence[Node],
    tokens: Array,
    *,
    fused: bool,
) -> NativeKernel:
    """The same as machine code, which is bound to its columns. An output's column may be a given one.

    It raises UnsupportedError if the nodes or this machine need numpy.
    """
    return NativeKernel(given, outputs, counted, tokens, fused)
