"""`explore`: sliders and menus for any scenario. Only `panel` and `controls` import ipywidgets."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING

from montecarlo.disk import StrPath
from montecarlo.files import load
from montecarlo.scenario.function import ScenarioLike

if TYPE_CHECKING:
    from montecarlo.explorer.panel import Explorer


def explore(
    scenario: ScenarioLike | StrPath,
    keys: str | Sequence[str] | None = None,
    *,
    metric: str | None = None,
    trials: int | None = None,
    seed: int | None = None,
) -> "Explorer":
    """Sliders and menus for a scenario, with a plot and a summary that follow them. End a cell with it.

    `keys` are the parameters or groups to show first, such as `["pace", "character.ht"]`; a menu and a
    search box reach the rest. `metric` is the first one plotted. Without `trials` it plays 20,000, or fewer
    if the scenario is slow. The explorer's `scenario` is always the current settings.
    """
    if find_spec("ipywidgets") is None:
        raise ModuleNotFoundError(
            'mc.explore needs ipywidgets. In your clone of the project, run `pip install ".[notebook]"` and '
            "restart JupyterLab, or run `make lab`.",
            name="ipywidgets",
        )
    from montecarlo.explorer.panel import Explorer

    return Explorer(load(scenario), keys, metric, trials, seed)
