"""The `run` and `narrate` commands."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from montecarlo.cli import options
from montecarlo.cli.options import Format
from montecarlo.cli.output import emit, emit_csv, emit_json, tell
from montecarlo.cli.request import Request

if TYPE_CHECKING:
    from montecarlo.runner.result import Result
    from montecarlo.scenario import Scenario


def run(request: Request, metrics: options.Metrics = None) -> None:
    """Find a scenario's odds and averages."""
    keywords = request.keywords
    result = _result(request.load(), metrics, keywords)
    if request.output_format is Format.json:
        emit_json(
            {
                "scenario": result.scenario.scenario_name,
                "method": result.method,
                "trials": result.trials,
                "seed": result.seed,
                "metrics": result.summary().to_dict(orient="index"),
                "notes": result.notes,
            }
        )
    elif request.output_format is Format.csv:
        emit_csv(result.summary())
        # CSV has no place for the seed or the caveats.
        how = "exact" if result.seed is None else f"{result.trials:,} trials sampled, seed {result.seed}"
        tell("\n".join(f"note: {note}" for note in (how, *result.notes)))
    else:
        emit(repr(result))


def _result(scenario: "Scenario", metrics: list[str] | None, keywords: dict[str, Any]) -> "Result":
    from montecarlo.engine.program.metrics import metrics_of
    from montecarlo.params.names import NameTable
    from montecarlo.runner import api
    from montecarlo.runner.result import narrowed

    if not metrics:
        return api.run(scenario, **keywords)
    known = NameTable(metrics_of(scenario))
    names = [known.find(name, "metric").name for name in metrics]
    result = api.run(scenario, **keywords)
    if keywords.get("method") == "auto" and not result.metrics.keys() >= set(names):
        result = api.run(scenario, **{**keywords, "method": "sample"})
    return narrowed(result, names)


def narrate(
    scenario: options.ScenarioName,
    settings: options.Settings = None,
    trial: Annotated[int | None, typer.Option(metavar="N", help="The trial of this number, from 0.")] = None,
    highest: Annotated[
        str | None, typer.Option(metavar="METRIC", help="The first trial with the most of this.")
    ] = None,
    lowest: Annotated[
        str | None, typer.Option(metavar="METRIC", help="The first trial with the least of this.")
    ] = None,
    tactics: options.Tactics = None,
    trials: options.Trials = None,
    seed: options.Seed = None,
    plugins: options.Plugins = None,
) -> None:
    """Tell one trial, roll by roll."""
    from montecarlo.engine.sampler import narrator
    from montecarlo.runner import api
    from montecarlo.runner.options import MAX_TRIALS, RunOptions, whole

    loaded = options.load_scenario(scenario, settings, plugins)
    plan = RunOptions.of(options.run_keywords(seed=seed, tactics=tactics))
    loaded = plan.tactics(loaded).scenario if plan.tactics else loaded
    if highest is None and lowest is None and trials is None:
        number = whole("--trial", trial or 0, 0, MAX_TRIALS - 1)
        emit(narrator.narrate(loaded, plan.seed, number))
    else:
        result = api.run(loaded, **options.run_keywords(trials=trials, seed=plan.seed))
        emit(result.narrate(trial=trial, highest=highest, lowest=lowest))
