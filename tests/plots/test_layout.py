"""Every kind of figure is readable, repeatable, and leaves matplotlib as it found it."""

import subprocess
import sys
import warnings
from itertools import combinations
from xml.etree import ElementTree

import matplotlib as mpl
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from montecarlo import plots
from tests.plots.gallery import AWKWARD, FIGURES, LONG, draw, grid, table


def shown_texts(ax):
    found = [ax.title, *ax.texts]
    for each in (ax, *ax.child_axes):
        for axis in (each.xaxis, each.yaxis):
            low, high = sorted(axis.get_view_interval())
            ticks = zip(axis.get_majorticklocs(), axis.get_majorticklabels(), strict=False)
            found += [axis.label, *(label for place, label in ticks if low <= place <= high)]
    if legend := ax.get_legend():
        found += [legend.get_title(), *legend.get_texts()]
    return [text for text in found if text.get_visible() and text.get_text().strip()]


def faults(figure):
    figure.canvas.draw()
    texts = [text for ax in figure.axes for text in shown_texts(ax)]
    boxes = [(text.get_text(), text.get_window_extent().padded(-0.5)) for text in texts]
    found = [f"clipped: {words}" for words, box in boxes if figure.bbox.count_contains(box.corners()) < 4]
    found += [f"{a} on {b}" for (a, one), (b, other) in combinations(boxes, 2) if one.overlaps(other)]
    for ax in figure.axes:
        if ax.get_legend() and ax.get_legend().get_window_extent().padded(-1).overlaps(ax.bbox):
            found.append("the key covers data")
    return found


@pytest.mark.parametrize("kind", FIGURES)
def test_nothing_is_clipped_or_overlaps_and_settings_are_untouched(kind):
    before = dict(mpl.rcParams.copy())
    figure, ax = draw(kind)
    assert faults(figure) == []
    phone_pixels_per_point = 380 / (figure.get_figwidth() * 72)
    assert min(text.get_fontsize() for text in shown_texts(ax)) * phone_pixels_per_point >= 7.5
    assert dict(mpl.rcParams.copy()) == before


def test_the_layout_check_sees_faults():
    figure, ax = draw("bars")
    ax.text(3, 0.1, "one")
    ax.text(3, 0.1, "other")
    ax.text(3, 0.2, LONG * 3).set_in_layout(False)
    assert {"one on other", f"clipped: {LONG * 3}"} <= set(faults(figure))


def test_a_key_has_room_without_a_title():
    assert faults(draw("lines", title="")[0]) == []


def test_drawing_on_the_users_own_subplots_keeps_their_figure():
    figure = Figure(figsize=(11, 5), layout="constrained")
    FigureCanvasAgg(figure)
    for ax, kind in zip(figure.subplots(1, 2), ["bars", "lines"], strict=True):
        function, data, options = FIGURES[kind]
        function(data, ax=ax, title=f"{LONG} falls", **options)
    assert faults(figure) == []
    assert figure.get_size_inches().tolist() == [11, 5]


def test_users_text_is_shown_as_typed():
    figure, ax = plots.new_axes()
    plots.lines(grid([1, 2], AWKWARD), x="pace", series="who", ax=ax, title="$t^$\x00", xlabel="$u^$")
    with warnings.catch_warnings(action="error"):
        svg = plots.to_svg(figure)
    shown = {element.text for element in ElementTree.fromstring(svg).iter()}
    assert {*AWKWARD, "$t^$", "$u^$"} <= shown
    assert "<script" not in svg


def test_a_letter_missing_from_the_main_font_comes_from_another():
    figure, ax = plots.new_axes()
    with warnings.catch_warnings(action="error"):
        plots.estimates(table([1], index=["\N{SCRIPT SMALL G}"]), ax=ax)  # in matplotlib's STIX fonts
        Figure.draw(figure, figure.canvas.get_renderer())
    assert len(ax.get_yticklabels()[0].get_fontfamily()) == 3


def test_letters_that_no_font_has_give_one_warning_and_survive_in_svg():
    unassigned = "\u0378\u0379"
    figure, ax = plots.new_axes()
    with warnings.catch_warnings(record=True, action="default") as caught:
        plots.estimates(table([1], index=[unassigned]), ax=ax)
        figure.canvas.draw()
        svg = plots.to_svg(figure)
    assert ["No installed font" in str(each.message) for each in caught] == [True]
    assert unassigned in svg


@pytest.mark.parametrize("save", [plots.to_png, plots.to_svg])
def test_saving_is_repeatable(save):
    before = dict(mpl.rcParams.copy())
    figure, _ = draw("heat")
    assert save(figure) == save(figure) == save(draw("heat")[0])
    assert dict(mpl.rcParams.copy()) == before


def test_pyplot_is_imported_only_for_a_figure_to_show():
    script = """
import sys, pandas
from montecarlo import plots
assert "matplotlib" not in sys.modules
table = pandas.DataFrame({"estimate": [1.0], "ci_low": [1.0], "ci_high": [1.0]})
figure, ax = plots.new_axes()
plots.to_png(plots.distribution(table, ax=ax).figure)
assert "matplotlib.pyplot" not in sys.modules
sys.modules["matplotlib"].use("agg")
ax = plots.distribution(table)
assert sys.modules["matplotlib.pyplot"].gcf() is ax.figure
"""
    subprocess.run([sys.executable, "-c", script], check=True)
