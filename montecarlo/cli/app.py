"""The Typer application, and the options that come before a command."""

import re
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from montecarlo.cli import options
from montecarlo.cli.output import emit
from montecarlo.version import __version__


class _Commands(TyperGroup):
    """Points to --set when a parameter is typed as an option or an argument."""

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except Exception as error:
            # Versions of typer differ in where their usage errors come from.
            message = str(getattr(error, "message", ""))
            if loose := re.match(r"Got unexpected extra argument\S* \((\S+=.*)\)", message):
                hint = f"Put --set before each setting, as in --set {loose[1].split()[0]}"
            elif message.startswith("Got unexpected extra argument"):
                hint = 'Put quotes round a value that has spaces, as in --set "ground=old ice"'
            elif message.startswith("No such option") and not getattr(error, "possibilities", None):
                hint = "To change a scenario's parameter, write --set KEY=VALUE"
            else:
                raise
            vars(error)["message"] = f"{message.rstrip('.')}. {hint}"
            raise


def new_app() -> typer.Typer:
    app = typer.Typer(
        cls=_Commands,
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
