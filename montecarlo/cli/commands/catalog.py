"""The `list`, `describe`, `init` and `check` commands."""

from typing import Annotated

import typer

from montecarlo.cli import options
from montecarlo.cli.errors import BAD_INPUT, message_for
from montecarlo.cli.output import emit, emit_sheets, tell
from montecarlo.errors import InputError


def list_scenarios(plugins: options.Plugins = None) -> None:
    """List the scenarios."""
    from montecarlo.cli.descriptions import catalog_text

    options.load_plugins(plugins)
    emit(catalog_text())


def describe(
    source: Annotated[
        str | None,
        typer.Argument(
            metavar="[SCENARIO|FILE]", help="A scenario, its file, house rules, a sheet or a roster."
        ),
    ] = None,
    key: Annotated[
        str, typer.Argument(metavar="[KEY]", help="Only the parameters that begin so, such as rules.grounds.")
    ] = "",
    grounds: Annotated[
        list[str] | None,
        typer.Option("--ground", metavar="GROUND", help="Rule on a GURPS character there. Repeat to mix."),
    ] = None,
    settings: options.Settings = None,
    plugins: options.Plugins = None,
) -> None:
    """Show a scenario's parameters, a sheet, or a ruling on a ground."""
    from montecarlo.cli import descriptions
    from montecarlo.disk.spreadsheets import is_table_file
    from montecarlo.gurps.gcs.reader import names_a_sheet, read_sheet

    options.load_plugins(plugins)
    is_sheet = source is not None and names_a_sheet(source)
    if grounds:
        if key or (source is not None and not is_sheet):
            raise InputError(
                "--ground goes with a .gcs sheet, or alone. To change a scenario's, use --set ground=..."
            )
        emit_sheets(descriptions.ruling_sheets(source, grounds, settings))
    elif source is None:
        raise InputError("Say what to describe: a name from `montecarlo list`, a file, or a --ground.")
    elif is_sheet:
        if key or settings:
            raise InputError("A sheet is shown whole and as it is. --set needs a --ground or a scenario.")
        emit_sheets(read_sheet(source).sheets())
    elif is_table_file(source) and not (key or settings):
        emit_sheets([descriptions.roster_sheet(source)])
    else:
        emit(descriptions.source_text(source, key, settings))


def init(
    scenario: options.ScenarioName,
    file: Annotated[
        str | None,
        typer.Argument(
            metavar="[FILE]", help="A new file, or - for stdout. By default, the scenario's name."
        ),
    ] = None,
    settings: options.Settings = None,
    plugins: options.Plugins = None,
) -> None:
    """Write a commented scenario file to start from. It never overwrites."""
    import re

    from montecarlo.disk.output import write_whole
    from montecarlo.files import scenario_toml

    loaded = options.load_scenario(scenario, settings, plugins)
    text = scenario_toml(loaded, commented=True)
    if file == "-":
        emit(text)
        return
    path = file or re.sub(r"\W+", "-", loaded.scenario_name).strip("-") + ".toml"
    write_whole(path, text, overwrite=False)
    emit(f"Wrote {path}. Edit it, then give it to `montecarlo run` or `montecarlo report`.")


def check(
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE...", help="Scenario, study and house-rule files, sheets and rosters."),
    ],
    scenario: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The scenario that a roster is for. By default, the best fit."),
    ] = None,
    plugins: options.Plugins = None,
) -> None:
    """Validate files without running them."""
    from montecarlo.cli.checks import verdict

    options.load_plugins(plugins)
    failed = False
    for file in files:
        try:
            what = verdict(file, scenario)
        except Exception as error:
            if (message := message_for(error)) is None:
                raise
            failed = True
            tell(f"error: {message}" if file in message else f"error: {file}: {message}")
        else:
            emit(f"{file}: OK, {what}")
    if failed:
        raise typer.Exit(BAD_INPUT)
