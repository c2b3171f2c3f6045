"""`run`: the one way in to the sampler and the solver."""

import secrets
import warnings
from numbers import Real
from typing import Any, Literal

from montecarlo.engine.exact.budget import MAX_STATES
from montecarlo.engine.exact.solver import Solver
from montecarlo.engine.progress import Progress
from montecarlo.engine.result import Result
from montecarlo.engine.sampler import Sampler
from montecarlo.engine.scenario import Scenario
from montecarlo.engine.scoring import UNFINISHED
from montecarlo.engine.tally import Tally
from montecarlo.errors import InputError, InputWarning, TooBigError, suggest

Method = Literal["sample", "exact", "auto"]
METHODS = ("sample", "exact", "auto")
DEFAULT_TRIALS = 100_000
MOST_TRIALS = 2_000_000_000
MOST_STATES = 10_000_000


def run(
    scenario: Scenario,
    *,
    method: Method = "sample",
    trials: int = DEFAULT_TRIALS,
    seed: int | None = None,
    max_states: int = MAX_STATES,
    progress: bool = True,
) -> Result:
    """Find what a scenario's rules do.

    "sample" plays `trials` trials. "exact" solves for the true odds, and refuses a problem of more than
    `max_states` states. "auto" solves if it can and samples if not. With no `seed`, a fresh one is drawn,
    and the result shows it.
    """
    method = checked_method(method)
    trials, seed = whole("trials", trials, 1, MOST_TRIALS), checked_seed(seed)
    max_states = whole("max_states", max_states, 1, MOST_STATES)
    notes: tuple[str, ...] = ()
    if method != "sample":
        try:
            return _checked(_solved(scenario, max_states, progress))
        except TooBigError:
            if method == "exact":
                raise
            notes = ("This was too big to solve exactly, so it was sampled.",)
    sampler = Sampler(scenario, seed)
    with Progress(trials, "trials", shown=progress) as advance:
        tally = sampler.tally(range(trials), progress=advance)
    return _checked(Result(scenario, sampler.metrics, tally, seed=seed, trials_run=trials, notes=notes))


def _solved(scenario: Scenario, max_states: int, progress: bool) -> Result:
    solver = Solver(scenario, max_states)
    with Progress(scenario.step_limit(), "steps", shown=progress) as advance:
        return Result(scenario, solver.metrics, Tally(solver.solve(advance)), max_states=max_states)


def _checked(result: Result) -> Result:
    """A scenario that sets no step limit of its own does not expect to meet one."""
    scenario = result.scenario
    if UNFINISHED in result.metrics and type(scenario).step_limit is Scenario.step_limit:
        cut_off = result.chance(UNFINISHED)
        advice = (
            f"still going after {scenario.step_limit():,} steps. Check that step() changes what finished() "
            "tests. If trials may really last so long, say when to stop: `def step_limit(self): return 5000`."
        )
        if cut_off > 1 - 1e-9:
            raise InputError(f"No trial of {scenario.scenario_name} ever ends: all are {advice}")
        if cut_off > 1e-6:
            warnings.warn(f"{100 * cut_off:.2g}% of trials are {advice}", InputWarning, stacklevel=3)
    return result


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
