"""Remembers the recorded rules of the last few scenarios, since one question often needs them twice."""

import copy
from collections import deque

from montecarlo.engine.program import Program
from montecarlo.engine.scenario import Scenario

_RECENT: deque[Program] = deque(maxlen=4)


def program_of(scenario: Scenario) -> Program:
    """A program of the caller's own, which it may widen."""
    program = next((each for each in tuple(_RECENT) if each.scenario is scenario), None)
    if program is None:
        program = Program(scenario)
        # A user's own rules may read a variable that a later notebook cell changes.
        if type(scenario).__module__.startswith("montecarlo."):
            _RECENT.append(program)
    own = copy.copy(program)
    own.spans = dict(program.spans)
    return own
