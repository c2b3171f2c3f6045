"""Sentences made from tables whose figures are given outright."""

import pytest

from montecarlo.engine.program.metrics import MetricInfo
from montecarlo.findings.changes import SIDES, comparison_chart
from montecarlo.findings.charts import sweep_chart
from montecarlo.findings.estimates import Numbers
from montecarlo.params.names import NameTable
from montecarlo.stats import Estimate

METRICS = NameTable(
    {name: MetricInfo(name, f"the chance that he {name}", "", "", True, True) for name in ("falls", "wins")}
)


def percent(value, margin=0):
    return Estimate(value / 100, (value - margin) / 100, (value + margin) / 100)


def chart(make, axes, labels=(), **figures):
    """Each metric's figures are in the order of the cells."""
    cells = Numbers(axes, METRICS).cells()
    numbers = Numbers(
        axes, METRICS, NameTable(labels), read=lambda cell, each: figures[each.metric][cells.index(cell)]
    )
    return make(numbers, list(map(numbers.measure, figures)))


def swept(axes, falls, margin=0, **more):
    return chart(sweep_chart, axes, falls=[percent(each, margin) for each in falls], **more)


@pytest.mark.parametrize(
    ("sides", "size"),
    [
        ([percent(18.14), percent(18.11), percent(-0.03)], "0.03 percentage points"),
        (
            [percent(18.14, 0.2), percent(18.11, 0.2), percent(-0.03, 0.01)],
            "0.03 percentage points (0.02 to 0.04)",
        ),
    ],
)
def test_a_change_too_slight_for_the_digits_does_not_give_one_figure_twice(sides, size):
    found = chart(comparison_chart, SIDES, falls=sides)
    assert found.headline == "The chance that he falls drops only slightly from 18.1%"
    assert found.sentence.text == f"{found.headline}, by {size}."


def test_a_trend_too_slight_for_the_digits_does_not_either():
    assert "much the same" in swept({"dx": [8, 9]}, [18.14, 18.11]).headline
    text = swept({"dx": [8, 9], "gear": ["skis", "boots"]}, [18.14, 50, 18.11, 40]).sentence.text
    assert text.endswith("only slightly from 18.1% for “skis” and from 50% to 40% for “boots”.")


def test_a_name_may_be_any_part_of_speech():
    axes = {"ground": ["firm", "ice"], "variant": ["as written", "quick to rise"]}
    assert swept(axes, [1, 2, 30, 20]).sentence.text == (
        "The chance that he falls ranges from 1% for “firm, as written” to 30% for “ice, as written”."
    )


def test_a_long_label_is_not_run_into_its_value():
    axes, labels = {"size": [-3, 0, 3], "skill": ["proficient", "not"]}, {"size": "size above his foe's"}
    text = swept(axes, [5, 6, 40, 50, 20, 30], labels=labels).sentence.text
    assert "from 5% for “proficient” when size above his foe's is -3 to" in text


def test_a_gradual_rise_is_not_passed_over_by_a_drop():
    # No step up is clear by itself, but the climb from 10 to 19 is.
    found = swept({"dx": [1, 2, 3, 4, 5]}, [50, 10, 13, 16, 19], margin=2)
    assert "drops" not in found.headline + found.sentence.text
    assert "drops with dx" in swept({"dx": [1, 2, 3]}, [50, 10, 13], margin=2).headline


def test_a_headline_over_a_drop_and_a_rise_says_both():
    down, up = [percent(30), percent(10), percent(-20)], [percent(10), percent(30), percent(20)]
    for found in (
        chart(sweep_chart, {"dx": [8, 9]}, falls=down, wins=up),
        chart(comparison_chart, SIDES, falls=down, wins=up),
    ):
        assert "falls drops" in found.headline
        assert "wins rises" in found.headline


def test_a_crossover_is_the_headline():
    found = swept({"dx": [8, 10, 12, 14], "gear": ["skis", "boots"]}, [60, 40, 40, 30, 25, 20, 5, 10])
    crossing = "is higher for “skis” when dx is 8 to 12, but for “boots” when dx is 14"
    assert found.headline == f"The chance that he falls {crossing}"
    assert found.sentence.text.endswith(f"The lines cross: it {crossing}.")


def test_a_crossover_among_the_lowest_of_three_is_told():
    found = swept({"dx": [8, 14], "gear": ["skis", "boots", "skates"]}, [60, 40, 90, 5, 10, 80])
    assert found.headline.endswith("is lowest for “boots” when dx is 8, but for “skis” when dx is 14")


def test_lines_that_cross_within_the_noise_are_not_said_to():
    found = swept({"dx": [8, 14], "gear": ["skis", "boots"]}, [60, 40, 9, 10], margin=2)
    assert "cross" not in found.sentence.text


def test_a_lead_that_is_lost_and_won_back_is_told_once():
    found = swept({"dx": [8, 10, 12], "gear": ["skis", "boots"]}, [60, 40, 20, 30, 50, 10])
    assert found.headline.endswith("higher for “skis” when dx is 8 or 12, but for “boots” when dx is 10")
