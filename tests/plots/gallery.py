"""One table of each kind, plain and awkward, for the tests to draw."""

import numpy as np
import pandas as pd

from montecarlo import plots

TITLE = "At a trot Joe arrives with 4 fatigue on average, and collapses on the way in 1 march of 130"
LONG = "Sir Reginald the Unsteady of the Northern Marches"
AWKWARD = ["$x^$", "_name", "<script>", "Zoë Ωμέγα Жук", r"a\$b"]


def table(values, margin=0.0, index=None, **columns):
    values = np.asarray(values, dtype=float)
    bounds = {"ci_low": values * (1 - margin), "ci_high": values * (1 + margin)}
    return pd.DataFrame({**columns, "estimate": values, **bounds}, index=index)


def grid(xs, names, margin=0.08):
    cells = [(i, j) for j in range(len(names)) for i in range(len(xs))]
    values = [np.nan if i == len(xs) - 1 > j else (i + 1) / len(xs) / (j + 1.3) for i, j in cells]
    return table(values, margin, pace=[xs[i] for i, _ in cells], who=[names[j] for _, j in cells])


def bell(values, middle, spread):
    weights = np.exp(-(((np.asarray(values) - middle) / spread) ** 2))
    return weights / weights.sum()


def effects():
    names = [f"rules.footing.recovery_after_a_fall_{i}" if i % 3 else f"ht{i}" for i in range(7)]
    rows = [(n, "3 → 2", "down", -0.01 * i) for i, n in enumerate(names)]
    rows += [(n, "3 → 4", "up", 0.013 * i if i != 5 else np.nan) for i, n in enumerate(names)]
    rows += [("$x^$", "sum → worst of the lot", "switch", 0.05)]
    found = pd.DataFrame(rows, columns=["parameter", "change", "direction", "estimate"])
    return found.assign(ci_low=found.estimate - 0.004, ci_high=found.estimate + 0.004)


def comparison():
    rows = {
        "collapsed": (0.02, 0.05, 0.03, 0.025, 0.035, True, ""),
        "seconds": (1200, 900, -300, -310, -290, False, "s"),
        LONG: (0.5, 0.51, 0.01, -0.03, 0.05, False, "HP"),
        "$x^$": (0, 0, 0, 0, 0, False, ""),
        "hp left": (-2, 3, 5, 5, 5, False, "HP"),
    }
    columns = ["base", "variant", "difference", "ci_low", "ci_high", "percent", "unit"]
    return pd.DataFrame.from_dict(rows, orient="index", columns=columns)


def stacked():
    parts = [table(bell(range(14), 2 * p, 1.5), 0.05, fatigue=range(14), pace=p) for p in (1, 2, 3)]
    return pd.concat([*parts, table([np.nan], fatigue=[np.nan], pace=4)])


_STEPS = np.arange(3000)
_UNEVEN = [1.5, 1.52, 4.0, 9.75, 33.3]
_MARKS = [plots.Mark("the text's guess: 25%", 0.25), plots.Mark("$claim^$", 0.6, x=2)]
_WHO = {"x": "pace", "series": "who", "percent": True}
_CELLS = {"x": "pace", "y": "who", "percent": True}
_BINS = np.arange(30) * 50 + 1024.5

FIGURES = {
    "bars": (plots.distribution, table(bell(range(14), 4, 2), 0.06), {"xlabel": "Fatigue (FP)"}),
    "switch": (plots.distribution, table([0.9996, 0.0004], 0.0001, [False, True]), {}),
    "log": (plots.distribution, table(bell(range(14), 4, 2), 0.06), {"log": True}),
    "thousands": (plots.distribution, table(bell(_STEPS, 900, 300), 0.1), {}),
    "uneven": (plots.distribution, table([0.3, 0.4, 0.2, 0.0999, 0.0001], 0.05, _UNEVEN), {}),
    "steps": (plots.distribution, table([1, 0.7, 0.3, 0.1, 0.001], 0, _UNEVEN), {"view": "at_least"}),
    "binned": (plots.distribution, table(bell(_BINS, 1500, 250), 0.05, _BINS, width=50), {}),
    "stacked": (plots.distributions, stacked(), {"x": "fatigue", "series": "pace"}),
    "lines": (plots.lines, grid(range(1, 7), AWKWARD[:3]), {**_WHO, "marks": _MARKS}),
    "ten lines": (plots.lines, grid(range(1, 7), [f"{LONG} {i}" for i in range(10)]), _WHO),
    "timeline": (plots.lines, table(np.sqrt(_STEPS), 0.03, second=_STEPS), {"x": "second", "ylabel": LONG}),
    "dots": (plots.lines, grid(["firm", LONG, "ice"], AWKWARD[:3]), _WHO),
    "estimates": (plots.estimates, table([1, 2, 3, np.nan, 12000], 0.1, AWKWARD), {"xlabel": LONG}),
    "heat": (plots.heat_map, grid(range(1, 7), AWKWARD), _CELLS),
    "named heat": (plots.heat_map, grid([LONG, "ice", "very slippery", "$x^$"], [LONG, "Al"]), _CELLS),
    "big heat": (plots.heat_map, grid(range(100, 140), range(40)), _CELLS),
    "tornado": (plots.tornado, effects(), {"percent": True, "most": 6}),
    "differences": (plots.differences, comparison(), {}),
}


def draw(kind, title=TITLE):
    function, data, options = FIGURES[kind]
    figure, ax = plots.new_axes()
    assert function(data, ax=ax, title=title, **options) is ax
    return figure, ax
