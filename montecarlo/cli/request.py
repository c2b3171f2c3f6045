"""The options of every command that runs a scenario, declared once."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Any

from montecarlo.cli import options

if TYPE_CHECKING:
    from montecarlo.scenario import Scenario

_RUN_OPTIONS = ("method", "tactics", "trials", "seed", "precision", "max_states", "workers", "scheduler")


@dataclass
class Request:
    scenario: options.ScenarioName
    settings: options.Settings = None
    method: options.Method = None
    tactics: options.Tactics = None
    trials: options.Trials = None
    seed: options.Seed = None
    precision: options.Precision = None
    max_states: options.MaxStates = None
    workers: options.Workers = None
    scheduler: options.Scheduler = None
    output_format: options.OutputFormat = options.Format.table
    plot: options.Plot = None
    plugins: options.Plugins = None

    def load(self) -> Scenario:
        return options.load_scenario(self.scenario, self.settings, self.plugins)

    @property
    def keywords(self) -> dict[str, Any]:
        return options.run_keywords(**{name: getattr(self, name) for name in _RUN_OPTIONS})


def with_request(command: Callable[..., None], *without: str) -> Callable[..., None]:
    """The command as Typer should see it: with the options of its first argument, a `Request`, spelt out."""
    shared = [
        p for p in inspect.signature(Request, eval_str=True).parameters.values() if p.name not in without
    ]
    own = list(inspect.signature(command, eval_str=True).parameters.values())[1:]
    every = [each.replace(kind=each.KEYWORD_ONLY) for each in (shared[0], *own, *shared[1:])]

    @wraps(command)
    def called(**given: Any) -> None:
        command(Request(**{each.name: given.pop(each.name) for each in shared}), **given)

    vars(called)["__signature__"] = inspect.Signature(every)
    called.__annotations__ = {each.name: each.annotation for each in every}
    return called
