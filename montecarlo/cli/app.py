"""The Typer application, and the options that come before a command."""

from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from montecarlo.cli import options
from montecarlo.cli.output import emit
from montecarlo.version import __version__


class Command(TyperCommand):
    """Points to --set when a parameter is typed as an option or an argument."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.allow_extra_args = True
        try:
            extra = super().parse_args(ctx, args)
        except Exception as error:
            # Only an unknown option has these. Versions of Typer differ in where its class comes from.
            if getattr(error, "possibilities", True):
                raise
            ctx.fail(f"{str(error).rstrip('.')}. To change a scenario's parameter, write --set KEY=VALUE")
        if extra:
            hint = (
                f"Put --set before each setting, as in --set {extra[0]}"
                if "=" in extra[0]
                else 'Put quotes round a value that has spaces, as in --set "ground=old ice"'
            )
            ctx.fail(f"Got unexpected extra argument ({' '.join(extra)}). {hint}")
        return extra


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
