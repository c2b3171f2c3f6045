"""Sweep, compare, tune and sensitivity: the verbs that balance a rule, for any scenario."""

from montecarlo.balance.sweeping import Sweep, sweep

__all__ = ["Sweep", "sweep"]
