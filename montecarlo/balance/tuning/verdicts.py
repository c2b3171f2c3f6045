"""Picks the best candidate, checks it on a fresh seed, and finds those statistically tied with it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from montecarlo.balance.cases import Case
from montecarlo.balance.measurement import measure
from montecarlo.balance.pairs import PairedRun, same
from montecarlo.balance.tuning.goal import Figures, Goal, rounded
from montecarlo.findings.changes import NO_FIGURE
from montecarlo.findings.estimates import CaseKey
from montecarlo.runner.options import RunOptions
from montecarlo.runner.workers import WorkerPool

BEST, EQUAL, TOO_CLOSE, WORSE = "best", "as good", "too close to tell", "worse"
FAILED_CHECK, BREAKS_LIMIT = "failed on fresh dice", "breaks a limit"
_MAX_PAIRED = 5


@dataclass(frozen=True)
class Standing:
    """One candidate, in each case of `for_every`."""

    key: CaseKey
    cells: Sequence[Case]
    figures: Figures
    verdict: str = NO_FIGURE
    # Its figures on dice that played no part in the ranking.
    fresh: Figures = ()

    @property
    def fairest(self) -> Figures:
        return self.fresh or self.figures

    @property
    def is_exact(self) -> bool:
        return all(each.method == "exact" for each in self.figures)

    @property
    def word(self) -> str:
        return self.verdict if all(cell.scenario for cell in self.cells) else "not allowed"


def fresh_seed(seed: int) -> int:
    # Far from the seed, since people who want a second opinion add 1.
    return seed ^ 0x5EED5EED


def judged(every: Sequence[Standing], goal: Goal, plan: RunOptions, pool: WorkerPool) -> list[Standing]:
    """Every candidate, best first. Those that break a limit follow, the nearest to keeping it first."""
    plan = replace(plan, method="sample", seed=fresh_seed(plan.seed))
    ran = [each for each in every if not goal.why_not(each.figures)]
    ran.sort(key=lambda each: rounded(goal.cost(each.figures).estimate))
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
    outside.sort(key=lambda each: goal.excess(each.figures))
    return [*ranked, *failed, *outside, *(each for each in every if goal.why_not(each.figures))]


def _checked(leader: Standing, goal: Goal, plan: RunOptions, pool: WorkerPool) -> Standing:
    if leader.is_exact:
        return replace(leader, verdict=BEST)
    fresh = [
        measure(cell.scenario, plan, pool) if cell.scenario and figures.method == "sample" else figures
        for cell, figures in zip(leader.cells, leader.figures, strict=True)
    ]
    return replace(
        leader, fresh=fresh, verdict=FAILED_CHECK if goal.why_not(fresh) or goal.broken(fresh) else BEST
    )


def _against(best: Standing, other: Standing, goal: Goal, plan: RunOptions | None, pool: WorkerPool) -> str:
    """With a plan, those whose intervals overlap are run as pairs, which can tell far closer ones apart."""
    ahead, behind = goal.cost(best.figures), goal.cost(other.figures)
    if best.is_exact and other.is_exact:
        return EQUAL if same(ahead.estimate, behind.estimate) else WORSE
    if max(ahead.ci_high, goal.cost(best.fairest).estimate) < behind.ci_low:
        return WORSE
    if plan is None:
        return TOO_CLOSE
    trials = max(each.trials or 0 for each in (*best.figures, *other.figures))
    paired, verdicts = replace(plan, precision={}, trials=trials), set()
    # Any of these may be the winner's worst miss, so the other must be behind in each.
    for aim in (aim for aim in goal.aims if goal.cost_of(aim, best.figures).ci_high >= ahead.ci_low):
        ours, theirs, name = best.cells[aim.case].scenario, other.cells[aim.case].scenario, aim.info.name
        if ours is None or theirs is None:
            return TOO_CLOSE
        contrast = PairedRun(ours, None, [name], paired, pool).against(theirs)
        # A difference says which is nearer only when both lie on one side of the target.
        side = aim.side(best.fairest) if aim.side(best.fairest) == aim.side(other.figures) else 0
        is_behind = min(side * contrast[name].ci_low, side * contrast[name].ci_high) > 0
        is_equal = contrast.alike and same(ahead.estimate, behind.estimate)
        verdicts.add(EQUAL if is_equal else WORSE if is_behind else TOO_CLOSE)
    return verdicts.pop() if len(verdicts) == 1 else TOO_CLOSE
