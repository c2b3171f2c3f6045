"""The options that commands share, and their parsing."""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from montecarlo.errors import InputError, LimitError, under_key

if TYPE_CHECKING:
    from montecarlo.scenario import Params, Scenario


class Format(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"


def _picture(file: str | None) -> str | None:
    if file is not None and not file.casefold().endswith((".png", ".svg")):
        raise InputError(f"--plot takes a file that ends in .png or .svg, not {file!r}.")
    return file


ScenarioName = Annotated[
    str, typer.Argument(metavar="SCENARIO", help="A name from `montecarlo list`, or a scenario file.")
]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help='Change a parameter: pace=3, or "ground=old ice". Repeat for more.'
    ),
]
Plugins = Annotated[
    list[str] | None,
    typer.Option("--plugin", metavar="FILE.py", help="Run a Python file that defines scenarios of your own."),
]
Method = Annotated[
    str | None, typer.Option("--method", metavar="sample|exact|auto", help="How to find the odds.")
]
Trials = Annotated[
    str | None, typer.Option("--trials", metavar="N", help="How many to sample: 50000 or 1e6.")
]
Seed = Annotated[int | None, typer.Option("--seed", metavar="S", help="The same seed gives the same dice.")]
Workers = Annotated[int | None, typer.Option("--workers", metavar="N", help="Processes to share the work.")]
Scheduler = Annotated[
    str | None, typer.Option("--scheduler", metavar="ADDRESS", help="A Dask scheduler to send the work to.")
]
Precision = Annotated[
    list[str] | None,
    typer.Option(
        "--precision", metavar="METRIC=HALF_WIDTH", help="Sample until that metric's interval is so narrow."
    ),
]
MaxStates = Annotated[
    str | None, typer.Option("--max-states", metavar="N", help="The exact method's budget of states.")
]
Tactics = Annotated[
    str | None,
    typer.Option(
        "--tactics",
        metavar="best",
        help="Play each case with its best tactics. Or a table: '{choose=\"pace\"}'.",
    ),
]
Metrics = Annotated[
    list[str] | None,
    typer.Option("--metric", metavar="METRIC", help="Keep only this metric. Repeat for more."),
]
Plot = Annotated[
    str | None, typer.Option(metavar="FILE", callback=_picture, help="Draw it too, to a .png or .svg file.")
]
OutputFormat = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print it.")]


def load_plugins(plugins: Sequence[str] | None) -> None:
    for path in plugins or ():
        from montecarlo.files.catalog import load_plugin

        load_plugin(path)


def load_scenario(source: str, settings: Sequence[str] | None, plugins: Sequence[str] | None) -> Scenario:
    """The scenario that a command's SCENARIO, --set and --plugin ask for."""
    from montecarlo.files.loader import ScenarioSource

    load_plugins(plugins)
    found = ScenarioSource.of(source)
    return found.load(parse_settings(settings, found.scenario_class))


def run_keywords(**given: Any) -> dict[str, Any]:
    """The options that were given, as keywords for `run` and the balancing verbs."""
    keywords = {name: value for name, value in given.items() if value not in (None, [], ())}
    for name in keywords.keys() & {"trials", "max_states"}:
        keywords[name] = parse_number(f"--{name.replace('_', '-')}", str(keywords[name]))
    if "method" in keywords:
        keywords["method"] = keywords["method"].casefold()
    if "tactics" in keywords:
        keywords["tactics"] = parse_value(keywords["tactics"])
    if "precision" in keywords:
        pairs = (split_setting(text, "--precision", "collapsed=0.001") for text in keywords["precision"])
        keywords["precision"] = {metric: parse_number("--precision", width) for metric, width in pairs}
    return keywords


def parse_number(option: str, text: str) -> float:
    """A number as typed: 1000, 1,000,000, 1e6, 0.02, 2% or 2,5%."""
    plain = text.strip()
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", plain):
        plain = plain.replace(",", "")
    elif re.fullmatch(r"[-+]?\d+,\d+ ?%?", plain) and not re.match(r"[-+]?[1-9]\d*,\d{3}\b", plain):
        plain = plain.replace(",", ".")
    try:
        number = float(plain[:-1]) / 100 if plain.endswith("%") else float(plain)
    except ValueError:
        raise InputError(f"{option} takes a number, not {text!r}.") from None
    return int(number) if number.is_integer() and abs(number) < 1e18 else number


def split_setting(text: str, option: str = "--set", example: str = "pace=3") -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals or not key.strip():
        raise InputError(f"{option} takes KEY=VALUE, as in {option} {example}, not {text!r}.")
    return key.strip(), value.strip()


def parse_settings(settings: Sequence[str] | None, model: type[Params] | None = None) -> dict[str, Any]:
    """Each KEY=VALUE as an override. With the scenario's class, a name such as 1e3 or [x] stays text."""
    from montecarlo.params.fields import field_at

    overrides = {}
    for key, text in map(split_setting, settings or ()):
        field = field_at(model, key) if model else None
        is_text = field is not None and field.takes_only_text and not text.startswith(("'", '"'))
        with under_key(key):
            overrides[key] = text if is_text else parse_value(text)
    return overrides


def comma_items(text: str) -> list[str]:
    """A comma within brackets belongs to a name, as in "Terrain Adaptation (Ice, Snow)"."""
    return [item.strip() for item in re.split(r",(?![^(]*\))", text) if item.strip()]


def parse_value(text: str) -> Any:
    """A TOML value, or else the bare text."""
    from montecarlo.files.toml_reader import parse_toml

    try:
        document = parse_toml(f"value = {text}")
    except InputError as error:
        # A shell takes the quotes out of ["Fit", "Very Fit"].
        if bare := re.fullmatch(r"""\[([^\[\]{}="']+)\]""", text):
            return [parse_value(item) for item in comma_items(bare[1])]
        if text.startswith(("[", "{")):
            cause = (
                'This is not a list or table in TOML. Write text in quotes: ["Fit"], or {hexes = 4, '
                'terrain = "grass"}, and put the whole setting in single quotes for the shell.'
            )
            raise (error if isinstance(error, LimitError) else InputError(cause)) from None
        return text
    has_comment = "#" in text and not text.startswith(("[", "{", "'", '"'))
    return text if len(document) > 1 or has_comment else document["value"]
