"""Mixed tactics, from a table of tactic against tactic."""

from collections.abc import Sequence

import numpy as np

from montecarlo.engine.ir.dtypes import Array
from montecarlo.policy.condition import Condition
from montecarlo.policy.policy import DIE, Policy, Rule
from montecarlo.tactics.decision_lists import DecisionList


def maximin(payoffs: Array) -> Array:
    """The shares of the rows that earn the most against the worst column.

    >>> maximin(np.array([[1, -1], [-1, 3]])).round(3).tolist()
    [0.667, 0.333]
    """
    from scipy.optimize import linprog

    rows, columns = payoffs.shape
    found = linprog(
        [0] * rows + [-1],
        A_ub=np.hstack((-payoffs.T, np.ones((columns, 1)))),
        b_ub=np.zeros(columns),
        A_eq=[[1] * rows + [0]],
        b_eq=[1],
        bounds=[(0, None)] * rows + [(None, None)],
    )
    return found.x[:rows]  # type: ignore[no-any-return]


def mixed(lists: Sequence[DecisionList], shares: Array) -> DecisionList:
    """One list that rolls for which of these to follow."""
    totals: dict[DecisionList, float] = {}
    for each, share in zip(lists, shares, strict=True):
        totals[each] = totals.get(each, 0) + share
    rules, reached = list[Rule](), 0
    for each, total in zip(totals, np.cumsum(list(totals.values())), strict=True):
        if reached < (reached := round(100 * total)) < 100:
            roll = f"{DIE} <= {reached}"
            rules += [
                Rule(rule.use, Condition(f"{roll} and ({rule.when.text})" if rule.when else roll))
                for rule in each.policy.rules
            ]
        elif reached >= 100:
            return DecisionList(Policy((*rules, *each.policy.rules))) if rules else each
    raise AssertionError("The shares add up to 1.")
