"""One parameter's line in the explorer: its name, its controls, and why a value was refused."""

from collections.abc import Callable
from html import escape
from typing import Any

import ipywidgets as widgets

from montecarlo.explorer.session import AS_GIVEN, Refusal
from montecarlo.explorer.values import as_text, from_text, is_number, stops
from montecarlo.params.inventory import Parameter
from montecarlo.policy.policy import Policy

_KINDS = {
    "switch": "A switch: the rule text can be read more than one way.",
    "assumed": "Assumed: the rule text gives no such number.",
    "limit": "A cut-off, which is no rule.",
}
_BY_CONDITIONS = "by conditions"
_HINT = 'The first that fits is taken: [{ when = "a name < 4", use = one option }, another option]'


class Control:
    """A menu, or else a text box, which has a slider beside it while it holds a number.

    A tactic also has a button that opens a box for a list of conditions.
    """

    def __init__(
        self, parameter: Parameter, on_change: Callable[[str, Any], None], *, is_tactic: bool = False
    ) -> None:
        self._parameter, self._on_change, self._showing = parameter, on_change, False
        self.slider: Any = None
        self.label = widgets.HTML(layout={"flex": "0 0 38%", "margin": "2px 0"})
        wide = {"flex": "1 1 0", "width": "auto", "min_width": "0"}
        if _choices(parameter) and not isinstance(parameter.in_force, tuple):
            self.entry = widgets.Dropdown(options=_options(parameter), value=None, layout=wide)
            self.entry.observe(lambda change: self._changed(change.new[0]), "value")
        else:
            self.entry = widgets.Text(continuous_update=False, layout=wide)
            self.entry.observe(self._typed, "value")
        self.undo = widgets.Button(
            icon="undo", tooltip="Put it back as it was given", layout={"flex": "0 0 28px", "padding": "0"}
        )
        self.undo.on_click(lambda _: self._changed(AS_GIVEN))
        self.reason = widgets.HTML().add_class("mc-refused")
        self._line = widgets.HBox(layout={"align_items": "center"})
        self.widget = widgets.VBox([self._line, self.reason], layout={"flex": "0 0 auto"})
        self._opener: Any = None
        if is_tactic:
            self._add_conditions()

    def _add_conditions(self) -> None:
        self._conditions = widgets.Textarea(
            placeholder=_HINT, rows=3, continuous_update=False, layout={"width": "auto", "display": "none"}
        )
        self._conditions.observe(self._typed, "value")
        self._opener = widgets.ToggleButton(
            description="if", tooltip="Choose by conditions", layout={"flex": "0 0 28px", "padding": "0"}
        )
        shown = (self._conditions.layout, "display")
        widgets.dlink((self._opener, "value"), shown, lambda is_open: None if is_open else "none")
        self.widget.children = [self._line, self._conditions, self.reason]

    def show(self, parameter: Parameter, changed: bool, refusal: Refusal | None) -> None:
        """Follow the scenario, since a derived value moves with others. A refused value stays as it is."""
        self._parameter, self._showing = parameter, True
        try:
            self.label.value = _label(parameter, changed)
            self.entry.tooltip = _tooltip(parameter)
            self.reason.value = escape(f"Not used. {refusal.reason}") if refusal else ""
            self.reason.layout.display = None if refusal else "none"
            self.undo.layout.visibility = "visible" if changed or refusal else "hidden"
            if refusal is None or refusal.value is AS_GIVEN:
                self._show_value(parameter)
            elif isinstance(self.entry, widgets.Text) and is_number(refusal.value):
                self.entry.value = as_text(refusal.value)
                if self.slider is not None and refusal.value in self.slider.options:
                    self.slider.value = refusal.value
            self._line.children = [
                self.label,
                *filter(None, [self.slider, self._opener]),
                self.entry,
                self.undo,
            ]
        finally:
            self._showing = False

    def _show_value(self, parameter: Parameter) -> None:
        value = parameter.in_force
        if self._opener is not None:
            self._opener.value |= isinstance(value, Policy)
            self._conditions.value = as_text(value) if isinstance(value, Policy) else ""
        if isinstance(self.entry, widgets.Dropdown):
            if (value,) not in [option for _, option in self.entry.options]:
                self.entry.options = _options(parameter)
            self.entry.value = (value,)
            return
        self.entry.value = as_text(value)
        if self.slider is not None and is_number(value) and value in self.slider.options:
            self.slider.value = value
        else:
            self._fit_slider(parameter)

    def _fit_slider(self, parameter: Parameter) -> None:
        # Listed stops, since a browser rounds a plain slider's value to its step, and so changes the rule.
        old, self.slider, value = self.slider, None, parameter.in_force
        if is_number(value):
            whole = isinstance(value, int) and float not in parameter.types
            options = stops(value, whole=whole, low=parameter.low, high=parameter.high)
            if len(options) > 1:
                layout = {"flex": "1 1 0", "width": "auto", "min_width": "0"}
                self.slider = widgets.SelectionSlider(
                    options=options, value=value, readout=False, layout=layout
                )
                self.slider.observe(lambda change: self._changed(change.new), "value")
        self.entry.layout.flex = "1 1 0" if self.slider is None else "0 0 64px"
        if old is not None:
            old.close()

    def _typed(self, change: Any) -> None:
        """An emptied box goes back to what was given, unless its value can be empty."""
        parameter = self._parameter
        is_free_text = (
            isinstance(parameter.in_force, str) and parameter.types == (str,) and not parameter.choices
        )
        can_be_empty = is_free_text or isinstance(parameter.in_force, tuple)
        self._changed(from_text(change.new, parameter) if change.new.strip() or can_be_empty else AS_GIVEN)

    def _changed(self, value: Any) -> None:
        if not self._showing:
            self._on_change(self._parameter.key, value)


def _choices(parameter: Parameter) -> tuple[Any, ...]:
    return parameter.choices or ((False, True) if parameter.types == (bool,) else ())


def _options(parameter: Parameter) -> list[tuple[str, tuple[Any]]]:
    """Each value is in a tuple of one, because to a menu None means that nothing is chosen."""
    value, choices = parameter.in_force, _choices(parameter)
    values = choices if value in choices else (*choices, value)
    return [(_option_text(each), (each,)) for each in values]


def _option_text(value: Any) -> str:
    if isinstance(value, Policy):
        return _BY_CONDITIONS
    return ("no", "yes")[value] if isinstance(value, bool) else as_text(value) or "(none)"


def _tooltip(parameter: Parameter) -> str:
    lines = [
        f"{parameter.meaning or parameter.key}{f' ({parameter.unit})' if parameter.unit else ''}",
        _KINDS.get(parameter.kind, ""),
        "It follows other values until you set it." if _is_derived(parameter) else "",
    ]
    return "\n".join(filter(None, lines))


def _is_derived(parameter: Parameter) -> bool:
    return parameter.value is None and parameter.in_force is not None


def _label(parameter: Parameter, changed: bool) -> str:
    key = escape(parameter.key).replace(".", ".<wbr>").replace("_", "_<wbr>")
    marks = [mark for mark in (parameter.kind, "auto" if _is_derived(parameter) else "") if mark]
    parts = [
        f"<strong>{key}</strong>" if changed else key,
        *([f"<small>({escape(parameter.unit)})</small>"] if parameter.unit else []),
        *(f'<small class="mc-mark">{mark}</small>' for mark in marks),
    ]
    return f'<div title="{escape(_tooltip(parameter))}">{" ".join(parts)}</div>'
