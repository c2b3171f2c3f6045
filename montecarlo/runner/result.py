"""`Result`: the outcomes of a run, and the tables, charts and stories made from them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np

from montecarlo import display
from montecarlo.engine.exact.solver import Solver
from montecarlo.engine.ir.dtypes import Array
from montecarlo.engine.outcomes.counts import widened
from montecarlo.engine.outcomes.estimates import ESTIMATE_COLUMNS, View, chance_of, mean_of, odds_table
from montecarlo.engine.outcomes.tally import Conditions, Tally, meeting
from montecarlo.engine.program.metric_bounds import MetricBounds
from montecarlo.engine.program.metrics import DECIMALS, UNFINISHED, WEIGHT, MetricInfo
from montecarlo.engine.program.monotonicity import FALLS, RISES, monotonic_metrics
from montecarlo.engine.program.program import program_of
from montecarlo.engine.sampler.narrator import Story, narrate
from montecarlo.engine.sampler.sampler import Sampler
from montecarlo.errors import InputError
from montecarlo.params.inventory import parameters
from montecarlo.params.names import NameTable
from montecarlo.runner import summary
from montecarlo.scenario.base import Scenario
from montecarlo.stats import Estimate, format_estimate

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

MAX_TRIALS_FOLLOWED = 100_000
_NEGLIGIBLE = 1e-12
# An exact chance has no interval, and this is half of the last digit that a middling one prints.
_LEAST_EXACT_MOVE = 5e-5
# What no trial gave, such as a draw, is unlikely to come of a few unfinished ones.
_LEAST_MOVE_FROM_NEVER = 0.01
_SAMPLE_INSTEAD = "Run it with method='sample'."
_MOVED_IN_SOME = (
    "In some cases it could change without the cut-off, since unfinished trials count as they stood."
)
_UNSEEN_IN_SOME = "In some cases the rules may allow a far value that no trial gave. It could move the mean."


class Figure(float):
    """A chance or a mean that is an ordinary float, and also has `estimate`, `ci_low` and `ci_high`."""

    estimate: float
    ci_low: float
    ci_high: float
    _words: str

    @classmethod
    def of(cls, estimate: Estimate, remark: str = "", *, percent: bool = True, unit: str = "") -> Self:
        figure, words = cls(estimate.estimate), format_estimate(estimate, percent=percent, unit=unit)
        figure.estimate, figure.ci_low, figure.ci_high = estimate
        figure._words = f"{words} [{remark}]" if remark else words
        return figure

    def __repr__(self) -> str:
        return self._words


class Result(display.Displayed):
    """The outcomes of a scenario, sampled or exact. `mc.run` makes it."""

    def __init__(
        self,
        scenario: Scenario,
        metrics: Mapping[str, MetricInfo],
        tally: Tally,
        *,
        seed: int | None = None,
        trials_run: int = 0,
        max_states: int | None = None,
        conditions: Conditions | None = None,
        notes: Sequence[str] = (),
        bounds: Mapping[str, MetricBounds] | None = None,
    ) -> None:
        self.scenario = scenario
        self.seed = seed
        self.method: Literal["sample", "exact"] = "exact" if seed is None else "sample"
        # How many trials the figures rest on. None when exact.
        self.trials = None if seed is None else int(tally.total)
        self.conditions = dict(conditions or {})
        self._masses = tally.joint.masses if tally.joint else {}
        self._tally, self._notes, self._bounds = tally, tuple(notes), dict(bounds or {})
        self._trials_run, self._max_states = trials_run, max_states
        self._tactics_notes: Sequence[str] = ()
        self._all_metrics = NameTable({name: self._with_true_caveat(info) for name, info in metrics.items()})
        known = {*tally.names, *self._masses}
        self.metrics = {name: info for name, info in self._all_metrics.items() if name in known}

    def summary(self) -> pd.DataFrame:
        """Each metric's mean or chance, with its 95% interval. The three are equal when exact."""
        import pandas as pd

        rows = np.array([self.estimate(name) for name in self.metrics], float)
        return pd.DataFrame(rows, index=pd.Index(list(self.metrics), name="metric"), columns=ESTIMATE_COLUMNS)

    def estimate(self, metric: str) -> Estimate:
        """One row of the summary: (estimate, ci_low, ci_high)."""
        info = self._all_metrics.find(metric, "metric")
        if info.name in self._masses:
            mean = float(self._masses[info.name].sum() / self._tally.total)
            return Estimate(mean, mean, mean)
        return mean_of(*self._margin(metric), info)

    def distribution(self, metric: str) -> pd.Series[float]:
        """The probability of each value. `odds` gives their intervals too."""
        import pandas as pd

        values, weights = self._margin(metric)
        return pd.Series(weights / weights.sum(), index=pd.Index(values, name=metric), name="probability")

    def odds(
        self, metric: str, view: View = "exactly", *, bins: Iterable[float] | None = None
    ) -> pd.DataFrame:
        """The chance of "exactly", "at_least" or "at_most" each value, with its 95% interval.

        With the edges of `bins`, each row is a bin, under its middle and with its `width`.
        """
        return odds_table(*self._margin(metric), view, bins).rename_axis(metric)

    def chance(
        self,
        metric: str,
        *,
        at_least: float | None = None,
        at_most: float | None = None,
        exactly: float | None = None,
    ) -> Figure:
        """The probability that a metric is within the bounds. A yes-or-no metric needs none."""
        info = self._all_metrics.find(metric, "metric")
        if info.is_chance and info.name in self._masses and at_least is at_most is exactly is None:
            return Figure.of(self.estimate(metric))
        values, weights = self._margin(metric)
        tests = ((np.greater_equal, at_least), (np.less_equal, at_most), (np.equal, exactly))
        met = [test(values, _number(metric, bound)) for test, bound in tests if bound is not None]
        if not met and values.dtype != bool:
            raise InputError(f"Say which {metric} you mean: give at_least, at_most or exactly.")
        remark = "" if met else self._cut_off_remarks.get(info.name, "")
        return Figure.of(chance_of(weights[np.all(met or [values], axis=0)].sum(), weights.sum()), remark)

    def given(self, conditions: Mapping[str, Any] | None = None, /, **named: Any) -> Result:
        """The result over just the trials whose metrics have these values, or any of a list or range."""
        wanted = dict(self.conditions)
        for metric, allowed in {**(conditions or {}), **named}.items():
            name, (values, _) = self._all_metrics.find(metric, "metric").name, self._margin(metric)
            wanted[name] = tuple(values[_among(metric, values, allowed)].tolist())
        if self._tally.joint is not None:
            tally = Tally(self._tally.joint.meeting(wanted))
        else:  # too many outcomes to keep, but keyed dice can play the same trials again
            tally = self._sampler().tally(range(self._trials_run), wanted)
        if not tally.total:
            asked = ", ".join(f"{name}={value!r}" for name, value in {**(conditions or {}), **named}.items())
            none = "No outcome" if self.trials is None else f"None of the {self.trials:,} trials"
            raise InputError(f"{none} has {asked}, so there is nothing to describe.")
        return Result(
            self.scenario,
            self._all_metrics,
            tally,
            seed=self.seed,
            trials_run=self._trials_run,
            conditions=wanted,
            notes=self._notes,
            bounds=self._bounds,
        )

    @property
    def outcomes(self) -> pd.DataFrame:
        """A row for each distinct outcome. Weights sum to 1. An exact run gives counters as `mean_NAME`."""
        import pandas as pd

        kept = self._tally.joint
        joint = kept.merged() if kept else self._sampler().outcomes(range(self._trials_run), self.conditions)
        columns = {name: widened(column) for name, column in joint.columns.items()}
        means = {f"mean_{name}": mass / joint.weights for name, mass in joint.masses.items()}
        return pd.DataFrame({**columns, **means, WEIGHT: joint.weights / joint.weights.sum()})

    def timeline(self, metric: str) -> pd.DataFrame:
        """A figure's mean at the start and after each step. A finished trial keeps its last value.

        It takes any metric or any of the scenario's `timelines`, and follows at most 100,000 trials.
        """
        return self._timeline(metric)[1]

    def plot(self, metric: str | None = None, *, view: View = "exactly", ax: Axes | None = None) -> Axes:
        """Draw a metric's distribution, by default the first that has one."""
        from montecarlo.findings.distribution import distribution_chart
        from montecarlo.findings.estimates import Measure, Numbers

        info = self._all_metrics.find(metric or next(iter(self._tally.names or self.metrics)), "metric")
        numbers = Numbers({}, self._all_metrics, read=lambda _, each: self.estimate(each.metric))
        return distribution_chart(numbers, {(): self.odds}, Measure(info, info.name), view).plot(ax)

    def plot_timeline(self, metric: str, *, ax: Axes | None = None) -> Axes:
        """Draw how a figure unfolds, step by step."""
        from montecarlo.findings.charts import sweep_chart
        from montecarlo.findings.estimates import Measure, Numbers
        from montecarlo.findings.timeline import step_by_step

        info, table = self._timeline(metric)
        numbers = step_by_step(Numbers({}, NameTable({})), self.scenario.step_name, {(): {info.name: table}})
        # What is said of a final mean does not hold on the way there.
        return sweep_chart(numbers, [Measure(replace(info, caveat=""), info.name)]).plot(ax)

    def narrate(
        self, *, trial: int | None = None, highest: str | None = None, lowest: str | None = None
    ) -> Story:
        """Tell one trial roll by roll: by its number from 0, or the first with a metric's extreme value."""
        if self.seed is None:
            raise InputError(f"An exact result has no trials to tell. {_SAMPLE_INSTEAD}")
        if sum(choice is not None for choice in (trial, highest, lowest)) > 1:
            raise InputError("Give only one of trial, highest and lowest.")
        trials, wanted = range(self._trials_run), dict(self.conditions)
        if trial is not None:
            if isinstance(trial, bool) or not isinstance(trial, int | np.integer) or int(trial) not in trials:
                raise InputError(
                    f"This run's trials are numbered 0 to {trials[-1]:,}, so there is no {trial!r}."
                )
            trials = trials[trial : trial + 1]
        if (metric := lowest if highest is None else highest) is not None:
            extreme = self._margin(metric)[0][0 if highest is None else -1]
            wanted[self._all_metrics.find(metric, "metric").name] = (extreme,)
        found = self._sampler().first(trials, wanted) if wanted else trials[0]
        if found is None:
            raise InputError(f"Trial {trial} is not among those given {summary.conditions(self.conditions)}.")
        return narrate(self.scenario, self.seed, found)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What a reader of the figures should know: caveats, assumed numbers, and what was left out."""
        notes = [*self._notes, *self.scenario.notes()]
        caveats = [f"{name}: {info.caveat}" for name, info in self.metrics.items() if info.caveat]
        has_means = not all(info.is_chance for info in self.metrics.values())
        if not caveats and has_means and self._tally.unfinished.get(UNFINISHED, 0) > _NEGLIGIBLE:
            caveats = ["The means include the unfinished trials, as they stood when cut off."]
        notes += [*caveats, *unseen_notes(self)]
        if moved := [name for name in self.metrics if name in self._cut_off_remarks]:
            limits = [each.key for each in parameters(self.scenario) if each.kind == "limit"]
            notes.append(summary.cut_off_note(moved, self.estimate(UNFINISHED), limits))
        if unknown := [name for name in self._all_metrics if name not in (*self._tally.names, *self._masses)]:
            notes.append(f"Only sampling can give {', '.join(unknown)}.")
        if assumed := [each.key for each in parameters(self.scenario) if each.is_assumed]:
            notes.append(summary.assumptions(assumed))
        return tuple(notes)

    def _sheets(self) -> list[display.TextTable]:
        how = "exact" if self.trials is None else f"{self.trials:,} trials sampled, seed {self.seed}"
        given = f", given {summary.conditions(self.conditions)}" if self.conditions else ""
        estimates = {name: self.estimate(name) for name in self.metrics}
        return [
            summary.summary_table(
                f"{self.scenario.scenario_name}: {how}{given}",
                self.metrics,
                estimates,
                self.notes,
                self._cut_off_remarks,
            )
        ]

    @cached_property
    def _cut_off_remarks(self) -> dict[str, str]:
        """For each chance that the unfinished trials could move by more than its margin of error: how far."""
        shares = {name: weight / self._tally.total for name, weight in self._tally.unfinished.items()}
        cut_off, remarks = shares.get(UNFINISHED, 0), {}
        if cut_off <= _NEGLIGIBLE or UNFINISHED in self.conditions:
            return {}
        ways = monotonic_metrics(program_of(self.scenario))
        for name in [name for name in shares if name != UNFINISHED]:
            chance, share = self.estimate(name), shares[name]
            room = self.scenario._cut_off_share(name, shares)
            # One who has fallen stays one who has fallen, however the trial would have gone on.
            least = max(0.0, chance.estimate - (0 if ways.get(name) == RISES else min(share, room)))
            most = min(1.0, chance.estimate + (0 if ways.get(name) == FALLS else min(cut_off - share, room)))
            slack = _LEAST_EXACT_MOVE if self.trials is None else (chance.ci_high - chance.ci_low) / 2
            if not chance.estimate:
                slack = max(slack, _LEAST_MOVE_FROM_NEVER)
            if name not in self.conditions and max(chance.estimate - least, most - chance.estimate) > slack:
                remarks[name] = summary.played_out(chance, least, most)
        return remarks

    def _with_true_caveat(self, info: MetricInfo) -> MetricInfo:
        about = info.caveat_about
        left_out = self.conditions and about in self._tally.names and not self._tally.margin(about)[0].any()
        return replace(info, caveat="") if left_out else info

    def _margin(self, metric: str) -> tuple[Array, Array]:
        name = self._all_metrics.find(metric, "metric").name
        if name not in self._tally.names:
            known = "only its mean" if name in self.metrics else "nothing of it"
            raise InputError(
                f"{name!r} rests on a counter, so the exact method knows {known}. {_SAMPLE_INSTEAD}"
            )
        return self._tally.margin(name)

    def _sampler(self, timelines: bool = False) -> Sampler:
        assert self.seed is not None
        return Sampler(self.scenario, self.seed, timelines=timelines)

    def _timeline(self, metric: str) -> tuple[MetricInfo, pd.DataFrame]:
        import pandas as pd

        if self.seed is not None:
            sampler, trials = (
                self._sampler(timelines=True),
                range(min(self._trials_run, MAX_TRIALS_FOLLOWED)),
            )
            info = NameTable(sampler.metrics).find(metric, "metric or timeline")
            chosen = np.array(trials)
            if self.conditions:
                chosen = chosen[meeting(self.conditions, self._sampler().scores(trials))]
            if not len(chosen):
                raise InputError(f"None of the first {len(trials):,} trials meets the conditions.")
            rows = [tuple(mean_of(*margin, info)) for margin in sampler.follow(info.name, chosen)]
        else:
            solver = Solver(self.scenario, self._max_states, timelines=True)
            info = NameTable(solver.metrics).find(metric, "metric or timeline")
            means = None if self.conditions else solver.follow(info.name)
            if means is None:
                raise InputError(f"The exact method cannot follow {metric!r} here. {_SAMPLE_INSTEAD}")
            rows = [(mean, mean, mean) for mean in means]
        return info, pd.DataFrame(rows, columns=ESTIMATE_COLUMNS).rename_axis(self.scenario.step_name)


def with_tactics_notes(result: Result, notes: Sequence[str], written: str) -> Result:
    """`notes` go wherever its figures do. The tactics as `written` are for it alone."""
    result._tactics_notes, result._notes = notes, (*notes, *filter(None, [written]), *result._notes)
    return result


def case_notes(result: Result) -> tuple[str, ...]:
    """What a table of many cases must say of this one."""
    return (*result._tactics_notes, *result.scenario.notes())


def unseen_notes(result: Result) -> list[str]:
    """A note for each mean that a far value, too rare for this run, could put outside its interval."""
    return [f"{name}: {note}" for name, note in unseen(result)]


def unseen(result: Result) -> list[tuple[str, str]]:
    """The same, each beside its metric's name."""
    return [
        (name, note)
        for name, bounds in result._bounds.items()
        if name in result.metrics and name not in result.conditions
        for note in summary.unseen_notes(bounds, *result._margin(name), result.estimate(name))
    ]


def doubts(result: Result) -> dict[str, tuple[str, str]]:
    """For each metric that the cut-off or an unseen value could move: a caveat, and one for many cases."""
    found = {name: (f"It {remark}.", _MOVED_IN_SOME) for name, remark in result._cut_off_remarks.items()}
    return found | {name: (note, _UNSEEN_IN_SOME) for name, note in unseen(result)}


def narrowed(result: Result, metrics: Sequence[str]) -> Result:
    """The result, showing only these metrics and their notes."""
    own = copy(result)
    vars(own).pop("notes", None)
    for name in metrics:
        result.estimate(name)  # refuses one that the method could not give
    own.metrics = {name: result.metrics[name] for name in metrics}
    own._all_metrics = NameTable({name: result._all_metrics[name] for name in result.metrics})
    return own


def _number(metric: str, value: Any) -> float:
    if not isinstance(value, Real | np.bool_) or value != value:
        raise InputError(f"{metric} is compared with a number, True or False, not {value!r}.")
    return round(float(value), DECIMALS)


def _among(metric: str, values: Array, allowed: Any) -> Array:
    if isinstance(allowed, range):
        return np.array([value == int(value) and int(value) in allowed for value in values.tolist()], bool)
    listed = allowed if isinstance(allowed, Iterable) and not isinstance(allowed, str) else [allowed]
    return np.isin(values, [_number(metric, value) for value in listed])
