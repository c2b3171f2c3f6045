"""What a user sees of an explorer, found from the widget that it gives Jupyter to display."""

import html
import re
from typing import Any, NamedTuple

import ipywidgets as widgets


class Row(NamedTuple):
    label: Any
    slider: Any
    entry: Any
    undo: Any
    reason: Any


def within(widget):
    yield widget
    for child in getattr(widget, "children", ()):
        yield from within(child)


def words(markup):
    return html.unescape(re.sub(r"<[^>]*>", "", markup))


class Screen:
    def __init__(self, explorer):
        model = explorer._repr_mimebundle_()["application/vnd.jupyter.widget-view+json"]["model_id"]
        self.root = widgets.widget_serialization["from_json"](f"IPY_MODEL_{model}", None)
        self.search = self.find(placeholder="Search all parameters")

    def every(self, kind):
        return [each for each in within(self.root) if isinstance(each, kind)]

    def find(self, **traits):
        (found,) = (
            each
            for each in within(self.root)
            if all(getattr(each, name, None) == value for name, value in traits.items())
        )
        return found

    def click(self, description):
        self.find(description=description).click()

    def type_in(self, key, text):
        self.search.value = key
        self.rows[key].entry.value = text
        return self.rows[key]

    @property
    def rows(self):
        """The parameters that are listed, in order. Each line ends in a button to undo it."""
        rows = {}
        for box in self.every(widgets.VBox):
            parts = getattr(box.children[0], "children", [None])
            if getattr(parts[-1], "icon", "") == "undo":
                label, *between, entry, undo = parts
                key = words(label.value).split(" (")[0].split()[0]
                slider = next((each for each in between if isinstance(each, widgets.SelectionSlider)), None)
                rows[key] = Row(label, slider, entry, undo, box.children[-1])
        return rows

    @property
    def text(self):
        return " ".join(words(each.value) for each in self.every(widgets.HTML))

    @property
    def table(self):
        """The cells of each metric's row."""
        lines = re.findall(r"<tr><td.*?</tr>", "".join(each.value for each in self.every(widgets.HTML)))
        cells = (map(words, re.findall(r"<td.*?</td>", line)) for line in lines)
        return {name: rest for name, *rest in cells}

    @property
    def picture(self):
        (image,) = self.every(widgets.Image)
        return bytes(image.value)
