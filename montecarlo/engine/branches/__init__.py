"""Runs a `when` block on just the rows that enter it, where that is quicker than a mask over all of them.

It changes no number, since every node is worked out from its own row alone.
"""

from montecarlo.engine.branches.costs import blocks_with_work, worth_branching
from montecarlo.engine.branches.rewrite import with_branches

__all__ = ["blocks_with_work", "with_branches", "worth_branching"]
