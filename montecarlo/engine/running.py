"""`run`: the one way in to the sampler and the solver."""

import secrets
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Literal, TypedDict

from montecarlo.engine.exact.budget import MAX_STATES
from montecarlo.engine.exact.solver import Solver
from montecarlo.engine.precision import DEFAULT_CAP, checked_precision, named_precision, sample_until
from montecarlo.engine.progress import Progress
from montecarlo.engine.result import Result
from montecarlo.engine.sampler import Sampler
from montecarlo.engine.scenario import Scenario
from montecarlo.engine.scoring import UNFINISHED, metrics_of
from montecarlo.engine.tally import Tally
from montecarlo.engine.weighing import mean_of
from montecarlo.engine.workers import Crew
from montecarlo.errors import InputError, InputWarning, TooBigError, suggest

Method = Literal["sample", "exact", "auto"]
METHODS = ("sample", "exact", "auto")
DEFAULT_TRIALS = 100_000
MOST_TRIALS = 2_000_000_000
MOST_STATES = 10_000_000
MOST_WORKERS = 1024


class RunOptions(TypedDict, total=False):
    """The keywords of `run`, which the balancing verbs take too."""

    method: Method
    trials: int | None
    seed: int | None
    precision: Mapping[str, float] | None
    workers: int
    scheduler: str | None
    max_states: int
    progress: bool


@dataclass(frozen=True)
class Plan:
    """The keywords of `run`, checked, with a seed drawn if none was given."""

    method: Method
    # With a precision, the cap.
    trials: int
    seed: int
    precision: Mapping[str, float]
    workers: int
    scheduler: str | None
    max_states: int
    progress: bool

    @classmethod
    def of(cls, options: RunOptions) -> "Plan":
        known = RunOptions.__annotations__
        if unknown := [name for name in options if name not in known]:
            raise InputError(f"There is no option {unknown[0]!r}. {suggest(unknown[0], known)}")
        precision = checked_precision(options.get("precision"))
        trials, scheduler = options.get("trials"), options.get("scheduler")
        if trials is None:
            trials = DEFAULT_CAP if precision else DEFAULT_TRIALS
        if scheduler is not None and not (isinstance(scheduler, str) and scheduler.strip()):
            raise InputError(f"scheduler is an address such as 'tcp://127.0.0.1:8786', not {scheduler!r}.")
        return cls(
            method=checked_method(options.get("method", "sample")),
            trials=whole("trials", trials, 1, MOST_TRIALS),
            seed=checked_seed(options.get("seed")),
            precision=precision,
            workers=whole("workers", options.get("workers", 1), 1, MOST_WORKERS),
            scheduler=scheduler,
            max_states=whole("max_states", options.get("max_states", MAX_STATES), 1, MOST_STATES),
            progress=options.get("progress", True),
        )

    def crew(self) -> Crew:
        return Crew(self.workers, self.scheduler)


def run(
    scenario: Scenario,
    *,
    method: Method = "sample",
    trials: int | None = None,
    seed: int | None = None,
    precision: Mapping[str, float] | None = None,
    workers: int = 1,
    scheduler: str | None = None,
    max_states: int = MAX_STATES,
    progress: bool = True,
) -> Result:
    """Find what a scenario's rules do.

    "sample" plays `trials` trials, 100,000 by default. "exact" solves for the true odds, and refuses a
    problem of more than `max_states` states. "auto" solves if it can and samples if not. With no `seed`, a
    fresh one is drawn, and the result shows it.

    `precision={"collapsed": 0.001}` samples until that metric's 95% interval is within 0.001 of its
    estimate. `trials` is then the cap, 100 million by default, and reaching it warns.

    `workers` processes share the trials, or the Dask cluster at the address `scheduler` does. Neither
    changes any number.
    """
    plan = Plan.of(
        RunOptions(
            method=method,
            trials=trials,
            seed=seed,
            precision=precision,
            workers=workers,
            scheduler=scheduler,
            max_states=max_states,
            progress=progress,
        )
    )
    with plan.crew() as crew:
        return carry_out(scenario, plan, crew)


def carry_out(scenario: Scenario, plan: Plan, crew: Crew) -> Result:
    """`run`, for a caller that keeps one plan and one crew for many scenarios."""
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
                    f"{scenario.to_shrink} Or use the method 'sample' or 'auto'."
                ) from None
            notes = ("Memory ran short in solving this exactly, so it was sampled.",)
    return _checked(_sampled(scenario, plan, crew, notes))


def _sampled(scenario: Scenario, plan: Plan, crew: Crew, notes: tuple[str, ...]) -> Result:
    sampler, tally = Sampler(scenario, plan.seed), Tally()

    def sample(trials: range) -> None:
        with Progress(len(trials), "trials", shown=plan.progress) as advance:
            if crew.is_alone:
                tally.add(sampler.tally(trials, progress=advance))
                return

            def take(_: int, part: Tally) -> None:
                advance(int(part.total))
                tally.add(part)

            shares = crew.shares(trials, sampler.chunk)
            crew.each(_tally, [(scenario, plan.seed, share) for share in shares], take)

    trials, shortfall = sample_until(
        plan.precision, plan.trials, sample, lambda name: mean_of(*tally.margin(name), sampler.metrics[name])
    )
    return Result(
        scenario, sampler.metrics, tally, seed=plan.seed, trials_run=trials, notes=notes + shortfall
    )


def _tally(scenario: Scenario, seed: int, trials: range) -> Tally:
    return Sampler(scenario, seed).tally(trials)


def _solved(scenario: Scenario, max_states: int, progress: bool) -> Result:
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


def checked_method(method: Any) -> Method:
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. {suggest(str(method), METHODS)}")
    return method  # type: ignore[no-any-return]


def checked_seed(seed: Any) -> int:
    """The seed, or a fresh one for None."""
    return secrets.randbelow(1 << 32) if seed is None else whole("seed", seed, 0, 1 << 128)


def whole(name: str, value: Any, low: int, high: int) -> int:
    """The value as an int, so that 1e6 will do, or an InputError."""
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= value <= high or value % 1:  # type: ignore[operator]
        span = f"from {low:,} to {high:,}" if high < 1 << 64 else f"from {low:,} up"
        raise InputError(f"{name} must be a whole number {span}, not {value!r}.")
    return int(value)  # type: ignore[call-overload,no-any-return]
