"""Turns recorded nodes into a flat list of numpy calls on the narrowest types that cannot wrap."""

from montecarlo.engine.tape.kernels import DiceSource, Draw
from montecarlo.engine.tape.tape import Tape

__all__ = ["DiceSource", "Draw", "Tape"]
