"""Everything needed to write a scenario: the base class, parameters and the words of the rule language."""

from montecarlo.engine.language.chosen import chosen
from montecarlo.engine.language.column import Column, Value, clamp, lift, maximum, minimum, where
from montecarlo.engine.language.roller import Roller
from montecarlo.engine.language.state import Counter, State
from montecarlo.engine.language.words import Picked, all_of, any_of, pick, possible, when, words
from montecarlo.engine.program.rules import Metric
from montecarlo.params.model import OneOrMany, Params, members, param
from montecarlo.params.names import NameTable
from montecarlo.params.tactic import Tactic
from montecarlo.scenario.base import Scenario

__all__ = [
    "Column",
    "Counter",
    "Metric",
    "NameTable",
    "OneOrMany",
    "Params",
    "Picked",
    "Roller",
    "Scenario",
    "State",
    "Tactic",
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
