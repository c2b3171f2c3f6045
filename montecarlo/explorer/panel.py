"""The explorer's widgets, and when they are redrawn."""

import asyncio
from collections.abc import Callable, Sequence
from html import escape
from pathlib import Path
from threading import RLock
from typing import Any

import ipywidgets as widgets

from montecarlo.disk import StrPath
from montecarlo.errors import InputError
from montecarlo.explorer import selection, view
from montecarlo.explorer.controls import Control
from montecarlo.explorer.session import AS_GIVEN, Session
from montecarlo.findings.phrases import names
from montecarlo.params.fields import field_at
from montecarlo.params.inventory import Parameter, parameters
from montecarlo.scenario import NameTable, Scenario

_FIRST, _CHANGED = "Main settings", "Changed here"
_PAGE = 25
# Long enough for the moves that arrived during one run to be gathered into the next.
_PAUSE_IN_SECONDS = 0.1
_STYLE = """<style>
.mc-explorer .widget-html-content { line-height: 1.35; min-width: 0; }
.mc-explorer .mc-mark { border: 1px solid; border-radius: 3px; padding: 0 3px; opacity: 0.75; }
.mc-explorer .mc-refused { color: var(--jp-error-color1, #b00020); }
.mc-explorer .mc-busy { opacity: 0.6; }
.mc-explorer table { border-collapse: collapse; font-size: 90%; white-space: nowrap; }
.mc-explorer td, .mc-explorer th { padding: 2px 5px; border-bottom: 1px solid #8884; }
</style>"""


class Explorer:
    """What `mc.explore` returns. Display it in Jupyter; read `scenario` and `baseline`; call `save`."""

    def __init__(
        self,
        scenario: Scenario,
        keys: str | Sequence[str] | None,
        metric: str | None,
        trials: int | None,
        seed: int | None,
    ) -> None:
        self._first = selection.named(parameters(scenario), names(keys)) or selection.default_keys(scenario)
        self._session = Session(scenario, trials, seed)
        self._rows: dict[str, Control] = {}
        self._pending: dict[str, Any] = {}
        self._timer: asyncio.TimerHandle | None = None
        # JupyterLab may move the widgets on one thread while a cell reads `scenario` on another.
        self._lock = RLock()
        self._most_rows = _PAGE
        columns = [self._settings_column(), self._figures_column(metric, trials)]
        self._widget = widgets.VBox(
            [widgets.HTML(_STYLE), widgets.HBox(columns, layout={"flex_flow": "row wrap"})]
        ).add_class("mc-explorer")
        self._show()

    @property
    def scenario(self) -> Scenario:
        """The current settings, less any that the rules refused."""
        self._catch_up()
        return self._session.scenario

    @property
    def baseline(self) -> Scenario:
        """The settings that were last pinned: at first, those given."""
        return self._session.baseline.result.scenario

    def save(self, path: StrPath) -> Path:
        """Write the current settings as a scenario file. It replaces no file but its own last save."""
        self._catch_up()
        return self._session.save(path)

    def __repr__(self) -> str:
        return (
            f"An explorer of {self._session.given.scenario_name}. "
            "Run this cell in Jupyter to get its sliders."
        )

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        return {**self._widget._repr_mimebundle_(**options), "text/plain": repr(self)}

    def _settings_column(self) -> Any:
        half = {"flex": "1 1 0", "width": "auto", "min_width": "0"}
        groups = [_FIRST, _CHANGED, *selection.groups(parameters(self._session.given))]
        self._group = widgets.Dropdown(options=groups, tooltip="Which parameters to list", layout=half)
        self._search = widgets.Text(placeholder="Search all parameters", layout=half)
        self._group.observe(self._choose_group, "value")
        self._search.observe(lambda _: self._list_rows(_PAGE), "value")
        self._list = widgets.VBox(layout={"max_height": "480px", "overflow": "hidden auto"})
        self._more = _button("", "List more parameters", lambda: self._list_rows(self._most_rows + _PAGE))
        self._nothing = widgets.HTML("There is no such parameter to list.")
        self._file = widgets.Text("explored.toml", tooltip="The scenario file to write", layout=half)
        self._status = widgets.HTML()
        self._pin = _button("Pin as baseline", "Compare further changes with these settings", self._pin_now)
        self._reset = _button("Reset all", "Put every setting back as it was given", self._reset_now)
        self._save = _button("Save", "Write these settings as a scenario file", self._save_now)
        lines = [
            widgets.HBox([self._group, self._search]),
            self._list,
            widgets.HBox([self._pin, self._reset], layout={"margin": "8px 0 0 0"}),
            widgets.HBox([self._file, self._save]),
            self._status,
        ]
        return widgets.VBox(lines, layout={"flex": "1 1 360px", "max_width": "520px", "margin": "0 12px 0 0"})

    def _figures_column(self, metric: str | None, trials: int | None) -> Any:
        metrics = self._session.comparison.metrics
        first = next(iter(metrics)) if metric is None else NameTable(metrics).find(metric, "metric").name
        views = {"exactly": "exactly", "at least": "at_least", "at most": "at_most"}
        views[f"by {self._session.given.step_name}"] = view.TIMELINE
        counts = sorted({2_000, 20_000, 200_000, *([self._session.trials] if trials else [])})
        self._metric = _menu("Metric", list(metrics), first)
        self._view = _menu("View", list(views.items()), "exactly")
        self._trials = _menu("Trials", [("auto", 0), *((f"{n:,}", n) for n in counts)], trials or 0)
        for menu in (self._metric, self._view):
            menu.observe(lambda _: self._guarded(self._redraw), "value")
        self._trials.observe(lambda change: self._guarded(lambda: self._use_trials(change.new)), "value")
        self._finding, self._summary = widgets.HTML(), widgets.HTML(layout={"overflow": "auto"})
        self._image = widgets.Image(
            format="png", layout={"width": "100%", "max_width": "560px", "margin": "0"}
        )
        self._figures = widgets.VBox([self._finding, widgets.Box([self._image]), self._summary])
        menus = widgets.HBox([self._metric, self._view, self._trials], layout={"flex_flow": "row wrap"})
        return widgets.VBox([menus, self._figures], layout={"flex": "1 1 440px", "min_width": "0"})

    def _moved(self, key: str, value: Any) -> None:
        """Note the move and return at once. However many come, one run is due, on the latest values."""
        with self._lock:
            self._pending[key] = value
            try:
                loop = asyncio.get_running_loop()
            except RuntimeError:
                loop = None
            if loop is None:
                self._catch_up()
            elif self._timer is None:
                self._timer = loop.call_later(_PAUSE_IN_SECONDS, self._catch_up)

    def _catch_up(self) -> None:
        with self._lock:
            changes, self._pending, self._timer = self._pending, {}, None
            if changes:
                self._guarded(lambda: self._change(changes))

    def _guarded(self, work: Callable[[], None]) -> None:
        """Dim the figures while they are stale, and show a complaint that Jupyter would only log."""
        self._figures.add_class("mc-busy")
        self._status.value = ""
        try:
            work()
        except InputError as error:
            self._status.value = f'<span class="mc-refused">{escape(str(error))}</span>'
        finally:
            self._figures.remove_class("mc-busy")

    def _change(self, changes: dict[str, Any]) -> None:
        self._session.change(changes)
        self._show()

    def _use_trials(self, trials: int) -> None:
        self._session.use_trials(trials or None)
        self._draw()

    def _pin_now(self) -> None:
        self._catch_up()
        self._guarded(lambda: self._redraw(pin=True))

    def _redraw(self, *, pin: bool = False) -> None:
        self._session.refresh()
        if pin:
            self._session.pin()
        self._draw()

    def _reset_now(self) -> None:
        self._pending = dict.fromkeys(
            [*self._session.changes, *self._session.refused, *self._pending], AS_GIVEN
        )
        self._catch_up()

    def _save_now(self) -> None:
        def save() -> None:
            file = self.save(self._file.value.strip())
            less = " What was refused is not in it." if self._session.refused else ""
            self._status.value = escape(
                f"Saved. mc.load({str(file)!r}) reads it back, and its first lines say how to "
                f"repeat these figures.{less}"
            )

        self._guarded(save)

    def _choose_group(self, _: Any) -> None:
        self._search.value = ""
        self._list_rows(_PAGE)

    def _show(self) -> None:
        session = self._session
        # A key that was set may have opened into others, as an empty list of skills does.
        touched = [each for each in parameters(session.given) if each.key in session.changes]
        self._parameters = {each.key: each for each in (*touched, *parameters(session.scenario))}
        self._list_rows(self._most_rows)
        self._draw()

    def _list_rows(self, most: int) -> None:
        self._most_rows, keys = most, self._listed_keys()
        # A refusal is never out of sight.
        shown = list(dict.fromkeys([*keys[:most], *self._session.refused]))
        rows = [self._row(self._parameters[key]).widget for key in shown if key in self._parameters]
        self._more.description = f"{len(keys) - most} more"
        self._list.children = [*(rows or [self._nothing]), *([self._more] if len(keys) > most else [])]

    def _listed_keys(self) -> list[str]:
        every = list(self._parameters.values())
        if self._search.value.strip():
            return selection.matching(every, self._search.value)
        groups = {_FIRST: self._first, _CHANGED: list(self._session.changes), **selection.groups(every)}
        return groups.get(self._group.value, [])

    def _row(self, parameter: Parameter) -> Control:
        key = parameter.key
        if key not in self._rows:
            field = field_at(type(self._session.given), key)
            self._rows[key] = Control(parameter, self._moved, is_tactic=bool(field and field.is_tactic))
        if key not in self._pending:
            self._rows[key].show(parameter, key in self._session.changes, self._session.refused.get(key))
        return self._rows[key]

    def _draw(self) -> None:
        metrics, menu = list(self._session.comparison.metrics), self._metric
        if metrics != list(menu.options):  # the settings decide which metrics there are
            chosen = menu.value if menu.value in metrics else metrics[0]
            menu.options = metrics
            menu.value = chosen
        menu.tooltip = self._session.comparison.metrics[menu.value].meaning
        self._finding.value = view.finding(self._session, menu.value)
        self._summary.value = view.summary(self._session)
        picture = b""
        try:
            picture = view.picture(self._session, menu.value, self._view.value)
        finally:  # no picture is better than one of other settings
            self._image.value = picture


def _button(text: str, tooltip: str, action: Callable[[], None]) -> Any:
    button = widgets.Button(description=text, tooltip=tooltip, layout={"width": "auto", "flex": "0 0 auto"})
    button.on_click(lambda _: action())
    return button


def _menu(title: str, options: Sequence[Any], value: Any) -> Any:
    style = {"description_width": "initial"}
    return widgets.Dropdown(
        description=title, options=options, value=value, style=style, layout={"width": "auto"}
    )
