"""The `report` command."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from montecarlo.cli import options
from montecarlo.cli.output import emit, tell

if TYPE_CHECKING:
    from montecarlo.report.output.status import Reports


def report(
    sources: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SCENARIO | STUDY.toml | FOLDER | manifest.json]...", show_default=False),
    ] = None,
    out: Annotated[str, typer.Option("--out", metavar="DIR", help="The folder to write in.")] = "out",
    settings: options.Settings = None,
    method: options.Method = None,
    tactics: options.Tactics = None,
    trials: options.Trials = None,
    seed: options.Seed = None,
    workers: options.Workers = None,
    edition: Annotated[
        str | None, typer.Option("--edition", metavar="all|html|markdown", help="Which editions to write.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Build even the reports that are up to date.")
    ] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and exit 1 if a Markdown edition is stale.")
    ] = False,
    challenge: Annotated[
        bool,
        typer.Option(
            "--challenge",
            help="Try each expectation under other readings, assumptions, cut-offs and tactics.",
        ),
    ] = False,
    plugins: options.Plugins = None,
) -> None:
    """Write reports with figures. With no source, it writes the first report.

    It exits 1 if a study's expectation is broken, and 2 if a study fails. The others are still built.
    """
    from montecarlo.report.job import Job

    options.load_plugins(plugins)
    given = sources or None
    running = options.run_keywords(method=method, tactics=tactics, trials=trials, seed=seed, workers=workers)
    flags = {"force": force, "check": check, "challenge": challenge}
    job = Job.of(given, out, edition=edition and edition.casefold(), **flags, **running)
    done = job.run(given, options.parse_settings(settings))
    _show(done, check)
    raise typer.Exit(done.exit_status)


def _show(done: Reports, check: bool) -> None:
    for each in done.reports:
        status = each.status if each.status != "skipped" else "up to date" if check else "skipped (unchanged)"
        if each.status != "failed" or len(done.reports) > 1:
            emit(f"{status}: {each.title}" + (f" ({each.page})" if each.page else ""))
        for verdict in each.expectations:
            emit(f"  {verdict.status}: {verdict.expectation}")
            if verdict.status != "held":
                emit(f"    {verdict.evidence}")
            if verdict.robustness:
                emit(f"    {verdict.robustness}")
        if each.problem:
            tell(f"error: {each.problem}")
    if done.problem:
        tell(f"error: {done.problem}")
    if done.index and any(each.page for each in done.reports):
        emit(f"Open {done.index}")
