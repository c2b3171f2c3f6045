import sys
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from montecarlo.engine.outcomes.counts import count_rows, factorized, sum_by_value
from tests.engine.back_ends import needs_fast


@pytest.mark.parametrize("rows", [1, 999, 70_000, 70_001])
@pytest.mark.parametrize("kind", ["bool", "int8", "int16", "int32", "int64", "float64"])
def test_values_are_counted(rows, kind):
    column = np.random.default_rng(rows).integers(-40_000, 40_000, rows).astype(kind)
    values, counts = sum_by_value(column, None)
    assert list(zip(values.tolist(), counts.tolist(), strict=True)) == sorted(
        Counter(column.tolist()).items()
    )


@pytest.mark.parametrize(
    "ranges",
    [
        [(-128, 127), (0, 1)],
        [(-128, 127), (-128, 127)],
        [(-30_000, 30_000), (5, 9)],
        [(2**40, 2**40 + 9), (7, 7)],
        [(120, 135), (-3, 1), (-700, -699)],
    ],
)
@pytest.mark.parametrize("natively", [False, pytest.param(True, marks=needs_fast)])
@pytest.mark.parametrize("rows", [100, 1024, 9001])
def test_rows_are_counted(ranges, rows, natively):
    rng = np.random.default_rng(1)
    columns = [
        rng.integers(low, high + 1, rows).astype(np.min_scalar_type(-max(-low, high + 1)))
        for low, high in ranges
    ]
    distinct, counts = count_rows(columns, rows, natively=natively)
    found = dict(zip(zip(*distinct, strict=True), counts, strict=True))
    assert found == Counter(zip(*columns, strict=True))


@pytest.mark.parametrize("ordered", [True, False])
@pytest.mark.parametrize("kind", ["int64", "float64"])
def test_values_get_the_same_codes_before_pandas_is_imported(kind, ordered, monkeypatch):
    column = np.random.default_rng(1).integers(-50, 50, 300).astype(kind)
    expected = pd.factorize(column, sort=ordered)
    monkeypatch.delitem(sys.modules, "pandas")
    found = factorized(column, ordered)
    assert "pandas" not in sys.modules
    assert [each.tolist() for each in found] == [each.tolist() for each in expected]
