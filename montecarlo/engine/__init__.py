"""Runs any scenario three ways: sampled, solved exactly, or narrated. It knows no game.

These are the names for writing a scenario. `running.run` runs one.
"""

from montecarlo.engine.names import Table
from montecarlo.engine.params import OneOrMany, Params, members, param
from montecarlo.engine.rules.choosing import chosen
from montecarlo.engine.rules.column import Column, Value, lift, where
from montecarlo.engine.rules.roller import Roller
from montecarlo.engine.rules.state import Counter, State
from montecarlo.engine.rules.verbs import (
    Picked,
    all_of,
    any_of,
    clamp,
    maximum,
    minimum,
    pick,
    possible,
    when,
    words,
)
from montecarlo.engine.scenario import Metric, Scenario

__all__ = [
    "Column",
    "Counter",
    "Metric",
    "OneOrMany",
    "Params",
    "Picked",
    "Roller",
    "Scenario",
    "State",
    "Table",
    "Value",
    "all_of",
    "any_of",
    "chosen",
    "clamp",
    "lift",
    "maximum",
    "members",
    "minimum",
    "param",
    "pick",
    "possible",
    "when",
    "where",
    "words",
]
