"""Turns recorded nodes into a flat list of numpy calls on the narrowest types that cannot wrap."""

from montecarlo.engine.tape.kernels import DiceSource, Draw
from montecarlo.engine.tape.runner import Tape
from montecarlo.engine.tape.widths import Array, type_for

__all__ = ["Array", "DiceSource", "Draw", "Tape", "type_for"]
