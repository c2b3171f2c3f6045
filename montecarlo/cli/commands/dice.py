"""`dice`: the exact odds of a roll."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from montecarlo.cli import options
from montecarlo.cli.options import Format
from montecarlo.cli.output import emit_csv, emit_json, emit_sheets, tell
from montecarlo.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from montecarlo.dice import Dice
    from montecarlo.display import TextTable


def register(app: typer.Typer) -> None:
    # So that -1d4 is a roll, and not an option.
    app.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})(dice)


def dice(
    notation: Annotated[list[str], typer.Argument(metavar="DICE", help='Such as 3d6, "2d+1" or 4d6kh3.')],
    plot: Annotated[str | None, typer.Option(metavar="FILE", help="Draw it, in a .png or .svg file.")] = None,
    output_format: options.OutputFormat = Format.table,
) -> None:
    """Show a roll's exact odds: each total, at least and at most."""
    if unknown := [word for word in notation if word.startswith("--")]:
        raise InputError(f"There is no option {unknown[0]}. `dice` takes --plot and --format.")
    roll = _parsed(" ".join(notation))
    table = _odds(roll)
    if plot is not None:
        _draw(roll, table, plot)
    if output_format is Format.json:
        rows = table.reset_index().to_dict(orient="records")
        emit_json({"dice": str(roll), "mean": roll.mean, "min": roll.min, "max": roll.max, "totals": rows})
    elif output_format is Format.csv:
        emit_csv(table)
    else:
        emit_sheets([_sheet(roll, table)])


def _parsed(text: str) -> Dice:
    """Dice, or GURPS damage as a sheet has it."""
    from montecarlo.dice import Dice

    try:
        return Dice(text)
    except InputError as error:
        from montecarlo.gurps.character.damage import Damage

        try:
            damage = Damage.parse(text)
        except InputError:
            raise error from None
    if damage.base:
        raise InputError(f"{text!r} depends on ST. Give the dice that it comes to, such as 1d+2.")
    tell(f"note: These are the dice of {damage}, before its minimum, DR and wounding.")
    return damage.dice


def _odds(roll: Dice) -> pd.DataFrame:
    chances = roll.distribution()
    # Each tail is summed from its own end, so that tiny chances keep their digits.
    table = chances.to_frame().assign(at_least=chances[::-1].cumsum(), at_most=chances.cumsum()).clip(upper=1)
    table.loc[table.index[0], "at_least"] = table.loc[table.index[-1], "at_most"] = 1.0
    return table


def _title(roll: Dice) -> str:
    return f"{roll}: from {roll.min:,} to {roll.max:,}, on average {round(roll.mean, 4):,.15g}"


def _sheet(roll: Dice, table: pd.DataFrame) -> TextTable:
    from montecarlo.display import TextTable

    rows = [
        [f"{total:,}", *map(_percent, chances, (len(table) == 1, total == roll.min, total == roll.max))]
        for total, *chances in table.itertuples()
    ]
    return TextTable(_title(roll), ["total", "exactly", "at least", "at most"], rows, figures=range(4))


def _percent(chance: float, certain: bool) -> str:
    """Never 0% or 100% for what is only nearly so."""
    if chance > 0.99995:
        return "100%" if certain else ">99.99%"
    if chance < 1e-300:
        return "<1e-298%"
    return f"{100 * chance:.2f}%" if chance >= 0.001 else f"{100 * chance:.2g}%"


def _draw(roll: Dice, table: pd.DataFrame, file: str) -> None:
    from montecarlo import plots
    from montecarlo.disk.output import write_whole

    kind = Path(file).suffix.casefold()
    if kind not in (".png", ".svg"):
        raise InputError(f"--plot takes a file whose name ends in .png or .svg, not {file!r}.")
    figure, ax = plots.new_axes()
    chances = table["probability"]
    exact = chances.to_frame("estimate").assign(ci_low=chances, ci_high=chances)
    plots.distribution(exact, ax=ax, title=_title(roll), xlabel="total")
    write_whole(file, plots.to_png(figure) if kind == ".png" else plots.to_svg(figure))
    tell(f"Wrote {file}.")
