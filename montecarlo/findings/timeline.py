"""Figures step by step, as estimates whose first axis is the step."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from montecarlo.findings.estimates import NOT_ALLOWED, CaseKey, Measure, Numbers
from montecarlo.stats import Estimate


def step_by_step(
    numbers: Numbers, step: str, tables: Mapping[CaseKey, Mapping[str, pd.DataFrame]]
) -> Numbers:
    """`tables` has each case's `Result.timeline` by metric. A line that has ended keeps its last value."""
    lines = {(cell, name): each.to_numpy() for cell, own in tables.items() for name, each in own.items()}

    def read(cell: CaseKey, measure: Measure) -> Estimate:
        line = lines.get((cell[1:], measure.metric))
        return NOT_ALLOWED if line is None else Estimate(*line[min(cell[0], len(line) - 1)].tolist())

    axes = {step: range(max(map(len, lines.values()))), **numbers.axes}
    return replace(numbers, axes=axes, read=read, is_timeline=True, was_run=lambda cell: cell[1:] in tables)
