"""Grouping an outcome that has too many values for a bar each."""

import math

import numpy as np
from numpy.typing import ArrayLike

from montecarlo.errors import InputError
from montecarlo.plots.frames import Floats, is_whole


def bin_edges(values: ArrayLike, *, most: int = 40) -> Floats:
    """Edges of at most `most` equal bins of a round width, which cover `values`.

    Whole numbers get edges halfway between them, and every bin holds as many possible values.

    >>> bin_edges([0, 1, 13, 19], most=4).tolist()
    [-0.5, 4.5, 9.5, 14.5, 19.5]
    """
    found = np.unique(np.asarray(values, dtype=float))
    if not found.size or not np.isfinite(found).all() or most < 2:
        raise InputError("Bins need at least one value, all of them finite, and `most` of 2 or more.")
    if found.size == 1:
        return np.array([found[0] - 0.5, found[0] + 0.5])
    whole = is_whole(found)
    unit = spacing_of(found) if whole else 1.0
    power = 10.0 ** math.floor(math.log10((found[-1] - found[0]) / unit / most))
    for multiple in (1, 2, 5, 10, 20, 50):
        width = unit * multiple * (max(power, 1) if whole else power)
        start = math.floor(found[0] / width) * width
        start = start + found[0] % unit - unit / 2 if whole else min(start, found[0])
        count = math.floor((found[-1] - start) / width + 1e-9) + 1
        if count <= most:
            break
    return np.asarray(start + width * np.arange(count + 1), dtype=float)


def spacing_of(values: Floats) -> float:
    """The step between the possible values, given sorted distinct ones."""
    if len(values) < 2:
        return 1.0
    gaps = np.diff(values)
    return float(np.gcd.reduce(gaps.astype(np.int64)) if is_whole(values) else gaps.min())
