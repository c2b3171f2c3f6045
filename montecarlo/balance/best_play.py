"""best_tactics: how a character should play a scenario, and what that is worth."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from montecarlo import display
from montecarlo.balance.comparison import Comparison, compare
from montecarlo.balance.measurement import measure
from montecarlo.engine.program.metrics import UNFINISHED, metrics_of
from montecarlo.engine.sampler.narrator import Story, narrate
from montecarlo.errors import InputError, InputWarning
from montecarlo.findings import advice, phrases
from montecarlo.findings.finding import Chart
from montecarlo.findings.situations import choice_chart, situation_table
from montecarlo.runner.options import MAX_TRIALS, RunOptions, whole
from montecarlo.runner.result import Figure
from montecarlo.scenario import NameTable, Scenario
from montecarlo.scenario.function import ScenarioLike, as_scenario
from montecarlo.stats import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from montecarlo.tactics.play import Play

Aim = str | Mapping[str, float] | None
_MAX_METRICS_SHOWN = 6
# Terms that cancel leave only rounding past this.
_DECIMALS = 14
_ALWAYS = 0.995


def best_tactics(
    scenario: ScenarioLike,
    choose: str | Sequence[str] | None = None,
    *,
    maximize: Aim = None,
    minimize: Aim = None,
    at_most: Mapping[str, float] | None = None,
    at_least: Mapping[str, float] | None = None,
    against: str | Sequence[str] | None = None,
    **options: Any,
) -> "BestTactics":
    """Find how to make the choices in `choose`, situation by situation, so as to serve a goal best.

    The goal is a metric, or metrics with their weights, within any limits. The choices in `against` are made
    to spoil it. Left out, these are the scenario's own: all that each side can choose, and what it wants.

    The other keywords are those of `run`. The method "exact" solves for perfect play, "sample" searches
    short lists of conditions and checks the best on fresh dice, and "auto", the default, solves if it can.

    >>> from montecarlo.gurps import March
    >>> best_tactics(March(deadline=360), "pace", maximize="in_time").value
    84.81%
    """
    scenario = as_scenario(scenario)
    aims = {"maximize": maximize, "minimize": minimize, "at_most": at_most, "at_least": at_least}
    found = advised(scenario, {"choose": choose, "against": against, **aims}, options)
    for caution in found.cautions:
        warnings.warn(caution, InputWarning, stacklevel=2)
    return found


def advised(
    scenario: Scenario, arguments: Mapping[str, Any], options: Mapping[str, Any], metrics: Sequence[str] = ()
) -> "BestTactics":
    """`metrics` are to be shown beside the goal's."""
    from montecarlo.tactics.cautions import cautions
    from montecarlo.tactics.dispatch import best_play

    if options.get("tactics") is not None:
        raise InputError("best_tactics takes no `tactics`: give `choose` and the goal as its own arguments.")
    plan = RunOptions.of({"method": "auto", **options}, arguments)
    play = best_play(scenario, arguments, plan.method, plan.seed, plan.max_states)
    checking = {"seed": plan.seed, "method": "auto" if play.means else "sample", "max_states": None}
    return BestTactics(play, tuple(cautions(play)), {**options, **checking}, metrics)


class BestTactics(display.Displayed):
    """`variant` is the `scenario` with these tactics. All but `value` is worked out when first asked for."""

    failure = ""

    def __init__(
        self, play: "Play", cautions: Sequence[str], options: Mapping[str, Any], metrics: Sequence[str]
    ) -> None:
        self.play, self.cautions, self._options = play, cautions, options
        self._metrics = metrics or list(play.problem.metrics)[:_MAX_METRICS_SHOWN]
        self.scenario, self.variant = play.problem.scenario, play.variant
        self.metrics = dict(play.problem.metrics)
        self.method = "exact" if play.means else "sample"
        goal = play.problem.goal
        if means := play.means:
            found, self.trials, self.seed = (
                self._summed(lambda name: Estimate(*[means[name]] * 3)),
                None,
                None,
            )
        else:
            found = self._summed(self.comparison.contrast.variant.__getitem__)
            self.trials, self.seed = self.comparison.trials, self.comparison.seed
        self.value = Figure.of(found, percent=goal.is_of_chances, unit=goal.info.unit)

    @cached_property
    def comparison(self) -> Comparison:
        """The scenario as given against the variant, on dice that had no part in finding it."""
        known = {**metrics_of(self.scenario), **metrics_of(self.variant)}
        wanted = (*self.play.problem.goal.names, *self._metrics, UNFINISHED)
        names = [name for name in dict.fromkeys(wanted) if name in known]
        found = compare(self.scenario, self.variant, metric=names, **self._options)
        if found.failure:
            raise InputError(found.failure)
        return found

    @property
    def gain(self) -> Figure:
        """How much better the goal is served than by the scenario's own tactics, on the same dice."""
        goal = self.play.problem.goal
        found = self._summed(self.comparison.contrast.__getitem__, goal.sign)
        return Figure.of(found, percent=goal.is_of_chances, unit=goal.info.unit)

    @cached_property
    def table(self) -> pd.DataFrame:
        """For each choice and situation that comes up: the option to `use`, and how many `times` a trial."""
        return situation_table(self.play.visits)

    @property
    def rule_of_thumb(self) -> str:
        """A few lines that can be pasted into a scenario file, above its first [table]."""
        return "\n".join(self.play.rule_of_thumb.written(tall=True))

    @property
    def dominant(self) -> dict[str, Any]:
        """For each choice that has one, the option that is always the one to take."""
        return {key: each.dominant[0] for key, each in self.play.verdicts.items() if each.dominant}

    @property
    def dominated(self) -> dict[str, tuple[Any, ...]]:
        """For each choice that has any, the options that are never worth taking."""
        return {key: each.dominated for key, each in self.play.verdicts.items() if each.dominated}

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.cautions, *self.play.notes, *self.comparison.notes[self.comparison.contrast.alike :])

    def finding(self) -> str:
        """What the tactics earn, which options dominate, and what the rule of thumb gives up."""
        return " ".join((*self.sentences, *self.cautions))

    def plot(self, choice: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """The option to take in each situation: for the choice with this key, or the one that varies most."""
        charts = self.charts()
        if not charts:
            raise InputError("No choice comes up here, so there is nothing to draw.")
        return NameTable(charts).find(choice or next(iter(charts)), "choice").plot(ax)

    def narrate(self, *, trial: int = 0) -> Story:
        """Tell one trial, with each choice that is made in it."""
        return narrate(self.variant, self._options["seed"], whole("trial", trial, 0, MAX_TRIALS - 1))

    def charts(self, *, only_varied: bool = False) -> dict[str, Chart]:
        visits, verdicts = self.play.visits, self.play.verdicts
        keys = sorted(visits, key=lambda key: (visits[key].shares.max().round(1), key not in verdicts))
        return {
            key: choice_chart(key, visits[key])
            for key in keys
            if not only_varied or visits[key].shares.max() < _ALWAYS
        }

    def sheet(self) -> display.TextTable:
        play, compared = self.play, self.comparison.sheet()
        how = f"{self.trials:,} fresh trials, seed {self.seed}, 95% intervals" if self.trials else "exact"
        return replace(
            compared,
            title=f"{self.scenario.scenario_name}, tactics for {play.problem.goal}: {how}",
            header=["metric", "as given", "best" if play.means else "best found", "difference"],
            rows=[row[:4] for row in compared.rows],
            notes=[*self.sentences, *self.notes],
            code=self.rule_of_thumb and f"# Rule of thumb, for a scenario file\n{self.rule_of_thumb}",
        )

    @cached_property
    def sentences(self) -> list[str]:
        play, contrast = self.play, self.comparison.contrast
        found = [advice.outcome(play, contrast.variant.estimates, contrast.base.estimates)]
        if play.fixed:
            plan = RunOptions.of({**self._options, "precision": None, "trials": self.comparison.trials})
            with plan.pool() as pool:
                found.append(advice.fixed_outcome(play, measure(play.fixed_variant, plan, pool).estimates))
        return [
            phrases.capital(each)
            for each in (*found, *advice.verdicts(play), advice.thumb_loss(play))
            if each
        ]

    def _sheets(self) -> Sequence[display.TextTable]:
        return [self.sheet()]

    def _summed(self, read: Callable[[str], Estimate], sign: int = 1) -> Estimate:
        """The goal's sum. Its interval adds up the terms', which is never too narrow."""
        terms = [
            [sign * weight * end for end in read(info.name)]
            for info, weight in self.play.problem.goal.terms.items()
        ]
        sums = sum(each[0] for each in terms), sum(map(min, terms)), sum(map(max, terms))
        return Estimate(*(round(each, _DECIMALS) + 0.0 for each in sums))
