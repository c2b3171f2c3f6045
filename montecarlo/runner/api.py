"""`run`: the entry point to the sampler and the solver."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from montecarlo.engine.exact.solver import Solver
from montecarlo.engine.outcomes.estimates import mean_of
from montecarlo.engine.outcomes.tally import Tally
from montecarlo.engine.program.metrics import UNFINISHED, metrics_of
from montecarlo.engine.sampler.kept_trials import sampler_of
from montecarlo.engine.sampler.sampler import Sampler
from montecarlo.errors import InputError, InputWarning, TooBigError
from montecarlo.runner.options import Method, RunOptions
from montecarlo.runner.precision import named_precision, sample_until
from montecarlo.runner.progress import Progress
from montecarlo.runner.result import Result, with_tactics_notes
from montecarlo.runner.workers import WorkerPool
from montecarlo.scenario.base import Scenario
from montecarlo.scenario.function import ScenarioLike, as_scenario
from montecarlo.scenario.redefinition import warn_if_redefined

if TYPE_CHECKING:
    from montecarlo.engine.sampler.narrator import Story


def run(
    scenario: ScenarioLike,
    *,
    method: Method = "sample",
    trials: int | None = None,
    seed: int | None = None,
    precision: Mapping[str, float] | None = None,
    workers: int = 1,
    scheduler: str | None = None,
    max_states: int | None = None,
    progress: bool = True,
    tactics: str | Mapping[str, Any] | None = None,
) -> Result:
    """Find what a scenario's rules do.

    "sample" plays `trials` trials, 100,000 by default. "exact" solves for the true odds, and refuses a
    problem of more than `max_states` states. "auto" solves if it can and samples if not. With no `seed`, a
    fresh one is drawn, and the result shows it.

    `precision={"collapsed": 0.001}` samples until that metric's 95% interval is within 0.001 of its
    estimate. `trials` is then the cap, 100 million by default, and reaching it warns.

    `workers` processes share the trials, or the Dask cluster at the address `scheduler` does. Neither
    changes any number.

    `tactics="best"` first finds the scenario's best tactics, and plays those. It may be a dict of the
    arguments of `best_tactics`.
    """
    scenario = as_scenario(scenario)
    plan = RunOptions.of(
        {
            "method": method,
            "trials": trials,
            "seed": seed,
            "precision": precision,
            "workers": workers,
            "scheduler": scheduler,
            "max_states": max_states,
            "progress": progress,
            "tactics": tactics,
        }
    )
    for caution in plan.tactics(scenario).cautions if plan.tactics else ():
        warnings.warn(caution, InputWarning, stacklevel=2)
    with plan.pool() as pool:
        return execute(scenario, plan, pool)


def play(
    scenario: ScenarioLike, rolls: Iterable[int | tuple[str, int]], *, steps: int | None = None
) -> "Story":
    """Play one trial on scripted dice, to check a rule: "given these rolls, he ends up kneeling".

    Each roll is a total, or a (label, total) pair that also checks which roll comes next. The trial runs to
    its end, or for `steps` steps, and must use up the script.
    """
    from montecarlo.engine.sampler import narrator

    return narrator.play(as_scenario(scenario), rolls, steps=steps)


def execute(scenario: Scenario, plan: RunOptions, pool: WorkerPool) -> Result:
    """`run`, for a caller that reuses its options and its worker pool for many scenarios."""
    warn_if_redefined(type(scenario))
    if plan.tactics:
        adapted = plan.tactics(scenario)
        result = execute(adapted.scenario, replace(plan, tactics=None), pool)
        return with_tactics_notes(result, adapted.notes, adapted.written)
    if plan.precision:
        plan = replace(plan, precision=named_precision(plan.precision, metrics_of(scenario)))
    notes: tuple[str, ...] = ()
    if plan.method != "sample":
        try:
            return _checked(_solved(scenario, plan.max_states, plan.progress))
        except TooBigError:
            if plan.method == "exact":
                raise
            notes = ("This was too big to solve exactly, so it was sampled.",)
        except MemoryError:
            if plan.method == "exact":
                raise TooBigError(
                    f"{scenario.scenario_name} is too big to solve exactly: memory ran short. "
                    f"{scenario.to_shrink or 'Make it smaller.'} Or use the method 'sample' or 'auto'."
                ) from None
            notes = ("Memory ran short in solving this exactly, so it was sampled.",)
    return _checked(_sampled(scenario, plan, pool, notes))


def _sampled(scenario: Scenario, plan: RunOptions, pool: WorkerPool, notes: tuple[str, ...]) -> Result:
    sampler, tally = sampler_of(scenario, plan.seed), Tally()

    def sample(trials: range) -> None:
        with Progress(len(trials), "trials", shown=plan.progress) as advance:
            if pool.is_alone:
                tally.add(sampler.tally(trials, progress=advance))
                return

            def take(_: int, part: Tally) -> None:
                advance(int(part.total))
                tally.add(part)

            shares = pool.shares(trials, sampler.chunk)
            pool.each(_tally, [(scenario, plan.seed, share) for share in shares], take)

    bounds = sampler.bounds
    trials, shortfall = sample_until(
        plan.precision,
        plan.trials,
        sample,
        lambda name: mean_of(*tally.margin(name), sampler.metrics[name]),
        lambda name: [(bounds[name], tally.margin(name)[0])] if name in bounds else [],
    )
    return Result(
        scenario,
        sampler.metrics,
        tally,
        seed=plan.seed,
        trials_run=trials,
        notes=notes + shortfall,
        bounds=bounds,
    )


def _tally(scenario: Scenario, seed: int, trials: range) -> Tally:
    return Sampler(scenario, seed).tally(trials)


def _solved(scenario: Scenario, max_states: int | None, progress: bool) -> Result:
    solver = Solver(scenario, max_states)
    with Progress(scenario.step_limit(), "steps", shown=progress) as advance:
        return Result(scenario, solver.metrics, Tally(solver.solve(advance)), max_states=max_states)


def _checked(result: Result) -> Result:
    if UNFINISHED in result.metrics:
        check_ending(result.scenario, result.chance(UNFINISHED))
    return result


def check_ending(scenario: Scenario, cut_off: float) -> None:
    """A scenario that sets no step limit of its own does not expect to meet one."""
    if type(scenario).step_limit is not Scenario.step_limit:
        return
    advice = (
        f"still going after {scenario.step_limit():,} steps. Check that step() changes what finished() "
        "tests. If trials may really last so long, say when to stop: `def step_limit(self): return 5000`."
    )
    if cut_off > 1 - 1e-9:
        raise InputError(f"No trial of {scenario.scenario_name} ever ends: all are {advice}")
    if cut_off > 1e-6:
        warnings.warn(f"{100 * cut_off:.2g}% of trials are {advice}", InputWarning, stacklevel=5)
