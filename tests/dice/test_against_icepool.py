"""Random expressions, each built as notation and as an icepool die."""

import operator
import warnings
from itertools import product

import icepool
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare

from montecarlo.dice import Dice

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=120)
RELATIONS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, ">=": operator.ge, ">": operator.gt}


def face_tests(faces):
    def built(relation, number):
        return f"{relation}{number}", {face for face in range(-400, 400) if RELATIONS[relation](face, number)}

    return st.builds(built, st.sampled_from(["=", ">=", "<="]), st.sampled_from(sorted(faces)))


@st.composite
def keeps(draw, size):
    """Their text, and the places that they leave among the dice sorted upwards."""
    text, places = "", list(range(size))
    while len(places) > 1 and draw(st.booleans()):
        rule, n = draw(st.sampled_from(["kh", "kl", "dh", "dl"])), draw(st.integers(1, len(places) - 1))
        text += f"{rule}{n}"
        places = {"kh": places[-n:], "kl": places[:n], "dh": places[:-n], "dl": places[n:]}[rule]
    return text, places


@st.composite
def kept_and_counted(draw, text, dice):
    written, places = draw(keeps(len(dice)))
    kept = icepool.Pool(dice)[places[0] : places[-1] + 1]
    if draw(st.booleans()):
        return text + written, kept.sum()
    test, passing = draw(face_tests(dice[0].outcomes()[:6]))
    return f"{text}{written}cs{test}", kept.keep_outcomes(passing.__contains__).size()


@st.composite
def pools(draw):
    faces = draw(st.lists(st.integers(-3, 7), min_size=1, max_size=5))
    sides, listed = draw(st.integers(2, 8)), "{" + ",".join(map(str, faces)) + "}"
    text, faces = draw(st.sampled_from([(sides, range(1, sides + 1)), ("F", (-1, 0, 1)), (listed, faces)]))
    size, die = draw(st.integers(1, 4)), icepool.Die(faces)
    text = f"{size}d{text}"
    if rule := draw(st.sampled_from(["", "ro", "rr"])):
        test, again = draw(face_tests(faces))
        assume(set(faces) - again)
        text, die = text + rule + test, die.reroll(again, depth=1 if rule == "ro" else "inf")
    if size < 3 and draw(st.booleans()):
        test, again = draw(face_tests(die.outcomes()))
        assume(sum(die.probability(face) for face in again) <= 0.26)
        text, die = f"{text}!!{test}", die.explode(again, depth=20)
    return draw(kept_and_counted(text, [die] * size))


def groups(inner):
    def built(rolls):
        assume(all(len(die) < 40 for _, die in rolls))
        return kept_and_counted("{" + ",".join(text for text, _ in rolls) + "}", [die for _, die in rolls])

    return st.lists(inner, min_size=2, max_size=3).flatmap(built)


def joined(left, sign, right):
    die = {"+": operator.add, "-": operator.sub, **RELATIONS}[sign](left[1], right[1])
    return f"({left[0]}){sign}({right[0]})", die.map(lambda total: int(total))


expressions = st.recursive(
    pools(),
    lambda inner: st.one_of(
        st.builds(joined, inner, st.sampled_from(["+", "-", *RELATIONS]), inner),
        st.builds(
            joined, inner, st.sampled_from(["+", "<=", "=", ">="]), st.integers(0, 9).map(lambda n: (n, n))
        ),
        st.builds(lambda roll, times: (f"({roll[0]})x{times}", roll[1] * times), inner, st.integers(0, 3)),
        groups(inner),
    ),
    max_leaves=4,
)


def assert_same_odds(dice, expected, within=1e-10):
    found = dict(zip(*(column.tolist() for column in dice.odds()), strict=True))
    assert max(abs(found.get(total, 0) - expected.get(total, 0)) for total in found | expected) < within


@seeded
@given(expressions)
def test_odds_agree_and_survive_being_written_out(expression):
    text, die = expression
    dice = Dice(text)
    assert_same_odds(dice, {total: count / die.denominator() for total, count in die.items()})
    assert dice.mean == pytest.approx(float(die.mean()), abs=1e-8)
    if "!" not in text:
        assert dice.odds()[0].tolist() == [total for total, count in die.items() if count]
    assert (dice.min, dice.max) == tuple(dice.odds()[0][[0, -1]])
    assert np.isin(dice.roll(50, seed=0), dice.odds()[0]).all()
    with warnings.catch_warnings(action="error"):
        assert Dice(str(dice)) == dice


@pytest.mark.parametrize(
    ("rules", "score"),
    [
        ("", sum),
        ("kh2", lambda dice: sum(dice[-2:])),
        ("kl1", min),
        ("dl1", lambda dice: sum(dice[1:])),
        ("dh1", lambda dice: sum(dice[:-1])),
        ("cs>=4", lambda dice: sum(face >= 4 for face in dice)),
        ("kh2cs<=5", lambda dice: sum(face <= 5 for face in dice[-2:])),
    ],
)
def test_earned_dice_are_kept_and_counted_one_by_one(rules, score):
    """icepool has no such pool, so each die's chain of 6s and a last face is listed."""
    chains = [([6] * sixes + [last], 6.0 ** -(sixes + 1)) for sixes in range(16) for last in range(1, 6)]
    expected = {}
    for (a, first), (b, second) in product(chains, repeat=2):
        total = score(sorted(a + b))
        expected[total] = expected.get(total, 0) + first * second
    assert_same_odds(Dice(f"2d6!{rules}"), expected)


def test_an_earned_die_is_rerolled_like_the_first():
    die = 3 @ icepool.d(10).reroll([1], depth=1).explode([9, 10], depth=20)
    assert_same_odds(Dice("3d10ro1!>=9"), {total: n / die.denominator() for total, n in die.items()})


@pytest.mark.parametrize("text", ["4dF", "2d6ro<=2+1d4", "3d6<=12", "1d6!-1d4!", "6d10!!kh3", "1d{-300,5}x3"])
def test_rolls_fit_the_odds(text):
    (totals, chances), rolled = Dice(text).odds(), Dice(text).roll(200_000, seed=1)
    counts, is_common = np.bincount(np.searchsorted(totals, rolled), minlength=len(totals)), chances > 1e-4
    expected = chances[is_common] / chances[is_common].sum() * counts[is_common].sum()
    assert chisquare(counts[is_common], expected).pvalue > 0.001


def test_a_total_rarer_than_one_word_can_tell_is_drawn_as_often_as_it_should_be():
    def drawn(place):  # in the last of the first word's 32,768 values
        return Dice("8d6>=48").draw(lambda word, size: np.array([place if word else size - 1], np.uint32))[0]

    edge = round(2**31 * (1 - 2**15 / 6**8))
    assert (drawn(edge - 2), drawn(edge + 2)) == (0, 1)


def test_an_endless_tail_is_cut_where_it_cannot_matter():
    dice = Dice("1d6!")
    assert dice.mean == pytest.approx(4.2, abs=1e-13)
    assert 6.0 ** -(dice.max // 6 + 1) < 1e-15 < 6.0 ** -(dice.max // 6)
    assert Dice("1000dF").min == -1000
