import pytest

import montecarlo as mc
from montecarlo import plots
from tests.balance.scenarios import Throw

OPTIONS = {"trials": 300, "seed": 1}
ANSWERS = {
    "line": lambda: mc.sweep(Throw(), {"chance": [10, 50, 101], "prize": [5]}, **OPTIONS),
    "names": lambda: mc.sweep(Throw(), {"prize": {"<b>small": 1, "$big$": 9}}, **OPTIONS),
    "grid": lambda: mc.sweep(Throw(), {"chance": [10, 101], "prize": [1, 2], "ties_hit": [0, 1]}, **OPTIONS),
    "comparison": lambda: mc.compare(Throw(), {"chance": 50}, **OPTIONS),
    "tuning": lambda: mc.tune(
        Throw(), {"chance": [10, 50, 101]}, maximize="pay", at_most={"hit": 0.3}, **OPTIONS
    ),
    "tornado": lambda: mc.sensitivity(Throw(), "pay", **OPTIONS),
}


@pytest.mark.parametrize("kind", ANSWERS)
def test_every_display_carries_the_caveat_the_assumptions_and_the_seed(kind):
    answer = ANSWERS[kind]()
    for text in (repr(answer), answer._repr_html_()):
        assert all(words in text for words in ("Misses count as 0.", "assumed", "seed 1"))
    assert "<b>" not in answer._repr_html_()
    figure, ax = plots.new_axes()
    assert answer.plot("pay", ax=ax) is ax
    words = " ".join(
        " ".join(text.get_text() for text in figure.findobj(lambda a: hasattr(a, "get_text"))).split()
    )
    assert "Misses count as 0." in words
    with pytest.raises(mc.InputError, match="Did you mean 'pay'"):
        answer.finding("pya")


@pytest.mark.parametrize(
    "answer",
    [
        lambda: mc.sweep(Throw(), {"chance": [101, 102]}),
        lambda: mc.tune(Throw(), {"chance": [101]}, maximize="hit"),
        lambda: mc.compare(Throw(), {"chance": 101}, **OPTIONS),
    ],
)
def test_an_answer_with_nothing_allowed_can_still_be_shown(answer):
    found, (_, ax) = answer(), plots.new_axes()
    assert "at most 100" in repr(found)
    assert found.plot(ax=ax) is ax
