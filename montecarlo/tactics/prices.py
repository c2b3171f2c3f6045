"""Keeps limits by putting a price on each limited metric: column generation over solved strategies."""

from collections.abc import Callable, Sequence

import numpy as np

from montecarlo.engine.ir.dtypes import Array
from montecarlo.tactics.goal import Limit

# The prices are settled once no strategy beats the best blend by this share of the goal's size.
_SETTLED = 1e-4
_MAX_ROUNDS = 40
# What breaking a limit by its own size costs, as a multiple of the goal's size.
_PENALTY = 1e6


def priced(
    weights: Array,
    limits: Sequence[Limit],
    names: Sequence[str],
    free: Array,
    solve: Callable[[Array], Array],
) -> Array:
    """The best blend that keeps the limits, as a share for `free` and for each answer of `solve` in turn.

    `free` holds the metrics' means when the limits are ignored, and `solve` gives those for other weights.
    """
    from scipy.optimize import linprog

    # Each limit as `row @ means <= bound`, in a measure of its own size.
    rows, bounds = np.zeros((len(limits), len(names))), np.zeros(len(limits))
    for number, limit in enumerate(limits):
        factor = (1 if limit.is_ceiling else -1) / (abs(limit.bound) or 1e-3)
        rows[number, names.index(limit.info.name)], bounds[number] = factor, factor * limit.bound
    size = abs(weights @ free) or np.abs(weights).max()
    found, slack = [free], np.eye(len(limits))
    while True:
        means = np.array(found)
        payoffs, uses = means @ weights / size, rows @ means.T
        blend = linprog(
            np.concatenate((-payoffs, np.full(len(limits), _PENALTY))),
            A_ub=np.hstack((uses, -slack)),
            b_ub=bounds,
            A_eq=[[1] * len(found) + [0] * len(limits)],
            b_eq=[1],
        )
        shares, prices = blend.x[: len(found)], -blend.ineqlin.marginals
        if len(found) > _MAX_ROUNDS:
            return shares  # type: ignore[no-any-return]
        found.append(solve(weights - size * prices @ rows))
        # No strategy that keeps the limits can beat this.
        bound = found[-1] @ weights / size - prices @ (rows @ found[-1] - bounds)
        if bound + blend.fun <= _SETTLED * (abs(bound) or 1):
            return np.append(shares, 0)
