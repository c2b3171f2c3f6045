"""The `sweep`, `compare`, `tune`, `sensitivity` and `best-tactics` commands."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from montecarlo.cli import options
from montecarlo.cli.axes import parse_over
from montecarlo.cli.options import Format
from montecarlo.cli.output import draw, emit, emit_csv, emit_json, tell
from montecarlo.cli.request import Request
from montecarlo.errors import InputError

if TYPE_CHECKING:
    from montecarlo.balance.base import BalanceResult
    from montecarlo.balance.best_play import BestTactics
    from montecarlo.scenario import Scenario

Over = Annotated[
    list[str],
    typer.Option(
        metavar="KEY=VALUES",
        help='Values to try: pace=1..6, load=0..100:20, "ground=old ice,firm", a roster. Repeat for a grid.',
    ),
]
AtMost = Annotated[
    list[str] | None, typer.Option(metavar="METRIC=VALUE", help="A ceiling, such as collapsed=1%.")
]
AtLeast = Annotated[list[str] | None, typer.Option(metavar="METRIC=VALUE", help="A floor.")]


def sweep(
    request: Request,
    over: Over,
    metrics: options.Metrics = None,
    grid: Annotated[
        str | None, typer.Option(metavar="FILE.html", help="Save a sweep of two keys as a page to print.")
    ] = None,
    band: Annotated[
        str | None, typer.Option(metavar="CONDITION", help='Find where, say, "fell >= 10%" starts and stops.')
    ] = None,
) -> None:
    """Run a scenario over a grid of values."""
    from montecarlo import balance

    base = request.load()
    axes = parse_over(over, type(base))
    answer = balance.sweep(base, axes, metric=metrics, **request.keywords)
    bands = answer.bands(band) if band and not answer.failure else None
    more = {"bands": bands.table.to_dict(orient="records")} if bands else {}
    _show(answer, request, **more)
    if bands:
        (emit if request.output_format is Format.table else tell)(bands.finding())
    if grid is not None:
        answer.grid(metrics).save(grid)
        tell(f"Wrote {grid}")


def compare(
    request: Request,
    variant: Annotated[
        str | None, typer.Argument(metavar="[VARIANT]", help="A house-rule file, or another scenario.")
    ] = None,
    changes: Annotated[
        list[str] | None,
        typer.Option("--change", metavar="KEY=VALUE", help="Like --set, but for the variant alone."),
    ] = None,
    metrics: options.Metrics = None,
) -> None:
    """Find what a change does, on the same luck. --set applies to both sides."""
    from montecarlo import balance

    base = request.load()
    other = _variant(base, variant, request.settings, changes)
    answer = balance.compare(base, other, metric=metrics, **request.keywords)
    _show(answer, request, metrics=answer.table.to_dict(orient="index"))


def tune(
    request: Request,
    over: Over,
    metric: Annotated[
        str | None, typer.Option("--metric", metavar="METRIC", help="Bring this nearest --target.")
    ] = None,
    target: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[METRIC=]VALUE",
            help="Such as 12, 0.02 or 2%. Repeat for more metrics, or for each case of --for-every.",
        ),
    ] = None,
    minimize: Annotated[str | None, typer.Option(metavar="METRIC", help="Make this lowest.")] = None,
    maximize: Annotated[str | None, typer.Option(metavar="METRIC", help="Make this highest.")] = None,
    at_most: AtMost = None,
    at_least: AtLeast = None,
    for_every: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=VALUES", help="Cases in which the limits must all hold. Written like --over."
        ),
    ] = None,
) -> None:
    """Find the values that best meet an aim."""
    from montecarlo import balance

    base = request.load()
    answer = balance.tune(
        base,
        parse_over(over, type(base)),
        metric=None if target else metric,
        target=_targets(base, metric, target) if target else None,
        for_every=parse_over(for_every or (), type(base), "--for-every"),
        minimize=minimize,
        maximize=maximize,
        at_most=_limits(base, "--at-most", at_most),
        at_least=_limits(base, "--at-least", at_least),
        **request.keywords,
    )
    _show(answer, request, best=answer.best)


def sensitivity(
    request: Request,
    metric: Annotated[
        str | None, typer.Option("--metric", metavar="METRIC", help="The scenario's first if left out.")
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="KEY", help="Keep to a key or a group, such as rules.")
    ] = None,
) -> None:
    """Rank the numbers and switches by their effect on a metric."""
    from montecarlo import balance

    base = request.load()
    answer = balance.sensitivity(base, metric, only=only, **request.keywords)
    _show(answer, request, metrics={name: answer.base._asdict() for name in answer.metrics})


def best_tactics(
    request: Request,
    choose: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY", help="A choice to make, or a group such as a. Repeat for more."),
    ] = None,
    against: Annotated[
        list[str] | None, typer.Option(metavar="KEY", help="A choice that is made to spoil the goal.")
    ] = None,
    minimize: Annotated[
        list[str] | None, typer.Option(metavar="METRIC[=WEIGHT]", help="Make this lowest. Repeat for a sum.")
    ] = None,
    maximize: Annotated[
        list[str] | None, typer.Option(metavar="METRIC[=WEIGHT]", help="Make this highest. Repeat for a sum.")
    ] = None,
    at_most: AtMost = None,
    at_least: AtLeast = None,
) -> None:
    """Find how a scenario is best played. With no options, each side seeks what it usually wants."""
    from montecarlo.balance.best_play import advised

    base = request.load()
    arguments = {
        "choose": choose,
        "against": against,
        "minimize": _weights("--minimize", minimize),
        "maximize": _weights("--maximize", maximize),
        "at_most": _limits(base, "--at-most", at_most),
        "at_least": _limits(base, "--at-least", at_least),
    }
    answer = advised(base, {name: value for name, value in arguments.items() if value}, request.keywords)
    more = {}
    if request.output_format is Format.json:
        for name, figure in (("value", answer.value), ("gain", answer.gain)):
            more[name] = {end: getattr(figure, end) for end in ("estimate", "ci_low", "ci_high")}
        more |= {name: getattr(answer, name) for name in ("rule_of_thumb", "dominant", "dominated")}
    _show(answer, request, **more)


def _weights(option: str, texts: list[str] | None) -> dict[str, float]:
    terms = (text.partition("=") for text in texts or ())
    return {metric.strip(): options.parse_number(option, weight or "1") for metric, _, weight in terms}


def _limits(base: Scenario, option: str, texts: list[str] | None) -> dict[str, float]:
    pairs = (options.split_setting(text, option, "collapsed=1%") for text in texts or ())
    return {metric: _level(base, option, metric, text) for metric, text in pairs}


def _targets(base: Scenario, metric: str | None, texts: list[str]) -> dict[str, Any]:
    targets: dict[str, list[float]] = {}
    for text in texts:
        name, _, value = text.rpartition("=")
        if not (name := name.strip() or metric or ""):
            raise InputError("Give one aim: --target needs its metric, with --metric or as in collapsed=2%.")
        targets.setdefault(name, []).append(_level(base, "--target", name, value))
    return {name: levels if levels[1:] else levels[0] for name, levels in targets.items()}


def _level(base: Scenario, option: str, metric: str | None, text: str) -> float:
    """50% is 0.5 of a chance, but 50 of a metric that is itself in percent."""
    from montecarlo.engine.program.metrics import metrics_of
    from montecarlo.scenario import NameTable

    metrics = NameTable(metrics_of(base))
    name = metrics.name_of(metric or "")
    in_percent = name is not None and metrics[name].unit == "%" and not metrics[name].is_chance
    return options.parse_number(option, text.strip().removesuffix("%") if in_percent else text)


def _variant(
    base: Scenario, source: str | None, settings: list[str] | None, changes: list[str] | None
) -> Any:
    from montecarlo.files.house_rules import is_house_rules, listed_files, load_house_rules
    from montecarlo.files.toml_reader import read_toml, split_off
    from montecarlo.params.names import fold

    if source is None and not changes:
        raise InputError("Say what to compare it with: --change pace=3, a house-rule file or a scenario.")
    if source is not None and "=" in source and not Path(source).exists():
        raise InputError(f"{source!r} is no file. To compare with that change, write --change {source}")
    if source is not None and not (source.casefold().endswith(".toml") and is_house_rules(read_toml(source))):
        return options.load_scenario(source, [*(settings or ()), *(changes or ())], None)
    house, overrides = split_off(options.parse_settings(changes, type(base)), ["house_rules"])
    files = [*([source] if source else []), *listed_files(house.get("house_rules"))]
    rules = [load_house_rules(file) for file in files]
    if len(rules) == 1 and not overrides:
        return rules[0]
    layers = [*(each.overrides_for(base) for each in rules), overrides]
    # A later layer wins, however it spells a key.
    return dict({fold(key): (key, value) for layer in layers for key, value in layer.items()}.values())


def _show(answer: BalanceResult | BestTactics, request: Request, **more: Any) -> None:
    table = answer.table
    if request.output_format is Format.json:
        rows = (table.reset_index() if table.index.name else table).astype(object)
        emit_json(
            {
                "scenario": answer.scenario.scenario_name,
                "method": answer.method,
                "trials": answer.trials,
                "seed": answer.seed,
                **more,
                "finding": answer.finding(),
                "table": rows.where(rows.notna(), None).to_dict(orient="records"),
                "notes": answer.notes,
            }
        )
    elif request.output_format is Format.csv:
        emit_csv(table)
        # CSV has no place for the seed or the caveats.
        tell("\n".join(f"note: {note}" for note in (answer.sheet().title, *answer.notes)))
    else:
        emit(repr(answer))
        if answer.sheet().is_truncated:
            tell("note: --format csv gives the full table.")
    if answer.failure:
        raise InputError(answer.failure)
    if request.plot is not None:
        draw(answer.plot, request.plot)
