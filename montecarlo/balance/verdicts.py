"""Picks the best case, checks it on a fresh seed, and finds the cases that are statistically tied with it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from montecarlo.balance.cases import Case
from montecarlo.balance.goal import Goal
from montecarlo.balance.measurement import Estimates, measure
from montecarlo.balance.pairs import PairedRun, same
from montecarlo.findings.changes import NO_FIGURE
from montecarlo.runner.options import RunOptions
from montecarlo.runner.workers import WorkerPool

BEST, EQUAL, TOO_CLOSE, WORSE = "best", "as good", "too close to tell", "worse"
FAILED_CHECK, BREAKS_LIMIT = "failed on fresh dice", "breaks a limit"
_MAX_PAIRED = 5


@dataclass(frozen=True)
class Standing:
    cell: Case
    figures: Estimates
    verdict: str
    # Its figures on dice that played no part in the ranking.
    fresh: Estimates | None = None

    @property
    def fairest(self) -> Estimates:
        return self.fresh or self.figures


def fresh_seed(seed: int) -> int:
    # Far from the seed, since people who want a second opinion add 1.
    return seed ^ 0x5EED5EED


def judged(
    cells: Sequence[Case], found: Sequence[Estimates], goal: Goal, plan: RunOptions, pool: WorkerPool
) -> list[Standing]:
    """Every cell, best first. Those that break a limit follow, the nearest to keeping it first."""
    plan = replace(plan, method="sample", seed=fresh_seed(plan.seed))
    every = [Standing(cell, figures, NO_FIGURE) for cell, figures in zip(cells, found, strict=True)]
    ran = [each for each in every if not goal.why_not(each.figures)]
    # Rounding leaves exact ties in the order given.
    ran.sort(key=lambda each: float(f"{goal.cost(each.figures).estimate:.11g}"))
    ranked: list[Standing] = []
    failed: list[Standing] = []
    for each in (each for each in ran if not goal.broken(each.figures)):
        if ranked:
            verdict = _against(ranked[0], each, goal, plan if len(ranked) <= _MAX_PAIRED else None, pool)
            ranked.append(replace(each, verdict=verdict))
        else:
            checked = _checked(each, goal, plan, pool)
            (ranked if checked.verdict == BEST else failed).append(checked)
    outside = [replace(each, verdict=BREAKS_LIMIT) for each in ran if goal.broken(each.figures)]
    outside.sort(key=lambda each: _excess(each.figures, goal))
    return [*ranked, *failed, *outside, *(each for each in every if goal.why_not(each.figures))]


def _excess(figures: Estimates, goal: Goal) -> float:
    return sum(
        limit.excess(figures[limit.info.name].estimate) / (abs(limit.bound) or 1) for limit in goal.limits
    )


def _checked(leader: Standing, goal: Goal, plan: RunOptions, pool: WorkerPool) -> Standing:
    if leader.figures.method == "exact" or leader.cell.scenario is None:
        return replace(leader, verdict=BEST)
    fresh = measure(leader.cell.scenario, plan, pool)
    return replace(leader, fresh=fresh, verdict=FAILED_CHECK if fresh.reason or goal.broken(fresh) else BEST)


def _against(best: Standing, other: Standing, goal: Goal, plan: RunOptions | None, pool: WorkerPool) -> str:
    """With a plan, cells whose intervals overlap are run as a pair, which can tell far closer ones apart."""
    ahead, behind = goal.cost(best.figures), goal.cost(other.figures)
    if best.figures.method == other.figures.method == "exact":
        return EQUAL if same(ahead.estimate, behind.estimate) else WORSE
    if max(ahead.ci_high, goal.cost(best.fairest).estimate) < behind.ci_low:
        return WORSE
    if plan is None or best.cell.scenario is None or other.cell.scenario is None:
        return TOO_CLOSE
    name = goal.info.name
    paired = replace(plan, precision={}, trials=max(best.figures.trials or 0, other.figures.trials or 0))
    contrast = PairedRun(best.cell.scenario, None, [name], paired, pool).against(other.cell.scenario)
    if contrast.alike:
        return EQUAL
    # A difference says which is nearer only when both lie on one side of the target.
    side = goal.side(best.fairest) if goal.side(best.fairest) == goal.side(other.figures) else 0
    return WORSE if min(side * contrast[name].ci_low, side * contrast[name].ci_high) > 0 else TOO_CLOSE
