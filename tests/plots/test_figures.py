"""What is drawn is what the table says."""

import numpy as np
import pytest

from montecarlo import plots
from montecarlo.errors import InputError
from tests.plots.gallery import comparison, draw, effects, grid, table


@pytest.fixture
def ax():
    return plots.new_axes()[1]


def words(texts):
    return [text.get_text() for text in texts]


def bars(ax):
    return {round(bar.get_center()[0], 6): bar.get_height() for bar in ax.patches}


def test_bars_and_whiskers_match_the_table(ax):
    plots.distribution(table([0.25, 0.75], 0.2, [3, 1]), ax=ax)
    assert bars(ax) == {1: 0.75, 3: 0.25}
    ends = np.array(ax.collections[0].get_segments())
    assert ends == pytest.approx(np.array([[[1, 0.6], [1, 0.9]], [[3, 0.2], [3, 0.3]]]))
    assert all(tick == round(tick) for tick in ax.get_xticks())


@pytest.mark.parametrize("panels", [False, True])
def test_a_spike_at_the_cut_off_is_cut_short_and_says_its_chance(ax, panels):
    odds = table([0.02] * 20 + [0.6], index=[*range(20), 30])
    if panels:
        plots.distributions(odds.reset_index().assign(side="a"), x="index", series="side", ax=ax)
    else:
        plots.distribution(odds, ax=ax)
    assert bars(ax)[0] == 0.02 > ax.get_ylim()[1] / 3
    assert "60%, off the scale" in words(ax.texts)


def test_an_exact_switch_reads_no_and_yes_without_whiskers(ax):
    plots.distribution(table([1.0], index=[True]), ax=ax)
    assert words(ax.get_xticklabels()) == ["no", "yes"]
    assert bars(ax) == {1: 1.0}
    assert not ax.collections


@pytest.mark.parametrize(
    ("view", "given", "at_two"), [("at_least", [1, 0.6, 0.1], 0.1), ("at_most", [0.4, 0.9, 1], 0.9)]
)
def test_cumulative_views_have_a_bar_for_a_value_that_never_occurs(ax, view, given, at_two):
    plots.distribution(table(given, index=[0, 1, 3]), ax=ax, view=view)
    assert bars(ax)[2] == at_two
    assert view.replace("_", " ") in ax.get_ylabel()


def test_a_rare_value_is_marked_and_labelled(ax):
    plots.distribution(table([0.6, 0.4, 0, 1 / 40_000], index=[0, 1, 2, 15]), ax=ax)
    assert ax.lines[0].get_xdata().tolist() == [15]
    assert words(ax.texts) == ["1 in 40,000"]


def test_stacked_distributions_share_one_scale(ax):
    data = table([0.2, 0.8, 0.5, 0.5], falls=[0, 1, 0, 1], ground=["firm", "firm", "ice", "ice"])
    plots.distributions(data, x="falls", series="ground", ax=ax)
    assert [bar.get_height() for bar in ax.patches] == pytest.approx([0.2, 0.8, 0.5, 0.5])
    assert ax.patches[0].get_y() > 0.8
    assert words(ax.texts) == ["ground: firm", "ground: ice"]


@pytest.mark.parametrize(
    "values", [range(5000), range(-30, 3000, 6), range(7, 4000, 10), [0.1, 0.3, 0.7, 91.3], [0.3, 0.7], [4]]
)
def test_bins_cover_every_value_and_hold_equal_numbers_of_whole_ones(values):
    edges = plots.bin_edges(values)
    counts = np.histogram(values, edges)[0]
    assert counts.sum() == len(values)
    assert len(counts) <= 40
    if isinstance(values, range):
        assert len(set(counts[1:-1])) == 1


def test_lines_are_sorted_and_leave_a_gap_where_not_allowed(ax):
    plots.lines(table([3, 1, np.nan], pace=[3, 1, 2]), x="pace", ax=ax, marks=[plots.Mark("aim", 9)])
    np.testing.assert_array_equal(ax.lines[0].get_xydata(), [[1, 1], [2, np.nan], [3, 3]])
    assert words(ax.get_legend().get_texts()) == ["not allowed", "aim"]
    assert ax.get_ylim()[1] > 9


def test_ten_series_differ_without_colour():
    assert len({line.get_marker() for line in draw("ten lines")[1].lines}) == 10


def test_switches_get_a_row_each(ax):
    plots.lines(table([0.1, 0.3], skis=[False, True]), x="skis", ax=ax, percent=True)
    assert words(ax.get_yticklabels()) == ["no", "yes"]
    assert ax.lines[0].get_xydata().tolist() == [[0.1, ax.get_yticks()[0]], [0.3, ax.get_yticks()[1]]]
    assert words(ax.texts) == ["10%", "30%"]


def test_heat_map_cells_are_in_their_places(ax):
    data = table([0.4, 0.2, 0.5, np.nan], 0.1, pace=[2, 1, 1, 2], st=[10, 10, 8, 8])
    plots.heat_map(data, x="pace", y="st", ax=ax, percent=True)
    assert ax.collections[0].get_array().tolist() == [[0.5, None], [0.2, 0.4]]
    assert {text.xy: text.get_text() for text in ax.texts}[1, 1] == "40%\n±4%"
    assert ax.patches[0].get_xy() == (0.5, -0.5)


def test_tornado_ranks_by_size_and_counts_what_it_leaves_off(ax):
    data = table([0.1, -0.5, 0.3, 0], parameter=list("abcd"), change="3 → 4", direction="up")
    plots.tornado(data, ax=ax, most=2)
    assert words(ax.get_yticklabels()) == ["b", "c"]
    assert [bar.get_width() for bar in ax.containers[0]] == [-0.5, 0.3]
    assert ax.get_legend().get_title().get_text() == "Left off: 1 with less effect, 1 with no effect"


def test_tornado_says_when_nothing_matters(ax):
    plots.tornado(effects().assign(estimate=0.0), ax=ax)
    assert words(ax.texts) == ["No change has any effect."]


def test_differences_scale_each_metric_alone(ax):
    plots.differences(comparison().iloc[:2], ax=ax)
    lengths = [bar.get_width() for bar in ax.patches]
    assert [lengths[1] / lengths[0], lengths[3] / lengths[2]] == pytest.approx([2.5, 0.75])
    assert "collapsed: +3 points (+2.5 to +3.5)" in words(ax.texts)
    assert not len(ax.get_xticks())


@pytest.mark.parametrize("value", [np.nan, 0.0])
@pytest.mark.parametrize("kind", ["distribution", "estimates", "lines", "heat_map"])
def test_a_lone_empty_cell_still_draws(ax, kind, value):
    options = {"lines": {"x": "a"}, "heat_map": {"x": "a", "y": "b"}}.get(kind, {})
    getattr(plots, kind)(table([value], a=[3], b=[4]), ax=ax, **options)
    assert plots.to_png(ax.figure, dpi=30).startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda ax: plots.lines(grid([1], "a"), x="pase", ax=ax), "Did you mean 'pace'"),
        (lambda ax: plots.lines(grid([1], "ab"), x="pace", ax=ax), "several rows for the same pace"),
        (
            lambda ax: plots.lines(grid(["ice"], "a"), x="pace", marks=[plots.Mark("best", 0, "ise")], ax=ax),
            "mean 'ice'",
        ),
        (lambda ax: plots.distribution(table([1]), view="at least", ax=ax), "mean 'at_least'"),
        (lambda ax: plots.distribution(table([]), ax=ax), "no rows"),
        (lambda ax: plots.tornado(effects().assign(direction="upp"), ax=ax), "mean 'up'"),
        (lambda ax: plots.bin_edges([np.nan]), "finite"),
    ],
)
def test_bad_input_is_named(ax, call, message):
    with pytest.raises(InputError, match=message):
        call(ax)


def test_chances_that_are_all_zero_get_no_negative_ticks(ax):
    plots.estimates(table([0, 0]), ax=ax, percent=True)
    assert min(tick for tick in ax.get_xticks() if tick >= ax.get_xlim()[0]) == 0
