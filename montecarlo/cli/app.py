"""The program itself, and the options that come before a command."""

from typing import Annotated

import typer

from montecarlo.cli import options
from montecarlo.cli.output import emit
from montecarlo.version import __version__


def new_app() -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        # Plain help is quicker to start, and never takes a user's [brackets] for markup.
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_before_any_command)
    return app


def _show_version(asked: bool) -> None:
    if asked:
        emit(f"montecarlo {__version__}")
        raise typer.Exit


def _before_any_command(
    plugins: options.Plugins = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Find out what a tabletop house rule really does, and what its numbers should be.

    Start with `montecarlo list`, then `montecarlo run gurps.march --set pace=3`.
    """
    options.load_plugins(plugins)
