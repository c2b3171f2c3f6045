"""Figures from plain tables, in one style.

A table has the columns `estimate`, `ci_low` and `ci_high`: all equal when exact, and NaN where the
rules forbid a cell. Each drawing function takes `ax` and `title`, and returns the Axes.
"""

from montecarlo.plots.bars import distribution, distributions
from montecarlo.plots.bins import bin_edges
from montecarlo.plots.changes import differences, tornado
from montecarlo.plots.curves import lines
from montecarlo.plots.dots import estimates
from montecarlo.plots.export import new_axes, to_png, to_svg
from montecarlo.plots.heat_maps import heat_map
from montecarlo.plots.marks import Mark
from montecarlo.plots.option_maps import option_map

__all__ = [
    "Mark",
    "bin_edges",
    "differences",
    "distribution",
    "distributions",
    "estimates",
    "heat_map",
    "lines",
    "new_axes",
    "option_map",
    "to_png",
    "to_svg",
    "tornado",
]
