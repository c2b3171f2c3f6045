"""Sweep, compare, tune and sensitivity: the verbs that balance a rule, for any scenario."""

from montecarlo.balance.best_play import best_tactics
from montecarlo.balance.comparison import Comparison, compare
from montecarlo.balance.sensitivities import Sensitivity, sensitivity
from montecarlo.balance.sweeps import Sweep, sweep
from montecarlo.balance.tuning.result import Tuning
from montecarlo.balance.tuning.tuner import tune

__all__ = [
    "Comparison",
    "Sensitivity",
    "Sweep",
    "Tuning",
    "best_tactics",
    "compare",
    "sensitivity",
    "sweep",
    "tune",
]
