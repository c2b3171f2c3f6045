"""Sweep, compare, tune and sensitivity: the verbs that balance a rule, for any scenario."""

from montecarlo.balance.comparing import Comparison, compare
from montecarlo.balance.ranking import Sensitivity, sensitivity
from montecarlo.balance.sweeping import Sweep, sweep
from montecarlo.balance.tuning import Tuning, tune

__all__ = ["Comparison", "Sensitivity", "Sweep", "Tuning", "compare", "sensitivity", "sweep", "tune"]
