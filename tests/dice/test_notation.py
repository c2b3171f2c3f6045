import copy
import pickle
import re
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, ValidationError

from montecarlo.dice import Dice, plain_text
from montecarlo.errors import InputError, InputWarning

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=300)


@pytest.mark.parametrize(
    ("text", "canonical", "least", "greatest", "mean"),
    [
        ("3d", "3d", 3, 18, 10.5),
        ("3D6", "3d6", 3, 18, 10.5),
        ("d8", "1d8", 1, 8, 4.5),
        ("1d-2", "1d-2", -1, 4, 1.5),
        ("1d\u20112", "1d-2", -1, 4, 1.5),
        ("1d\u00ad2", "1d-2", -1, 4, 1.5),
        ("1d20\u22122", "1d20-2", -1, 18, 8.5),
        ("2d\u00a0\u2013\u20091\n", "2d-1", 1, 11, 6),
        ("\ufeff\uff12\uff44\uff16\uff0b\uff11", "2d6+1", 3, 13, 8),
        (" 2d10 + 1 ", "2d10+1", 3, 21, 12),
        ("2 d 4", "2d4", 2, 8, 5),
        ("1d8+1d6-1", "1d8+1d6-1", 1, 13, 7),
        ("1d6+-1", "1d6-1", 0, 5, 2.5),
        ("1d6+1d6", "2d6", 2, 12, 7),
        ("1d6-1d6", "1d6-1d6", -5, 5, 0),
        ("10-2x1d4", "10-1d4x2", 2, 8, 5),
        ("6dx2", "6dx2", 12, 72, 42),
        ("6d¥2", "6dx2", 12, 72, 42),
        ("6d×3+18", "6dx3+18", 36, 126, 81),
        ("(6d+2)X3", "6dx3+6", 24, 114, 69),
        ("(1d4+1)*10", "1d4x10+10", 20, 50, 35),
        ("1d8+2*1d6", "1d8+(1d6x2)", 3, 20, 11.5),
        ("d%", "1d100", 1, 100, 50.5),
        ("d00", "1d100", 1, 100, 50.5),
        ("4d6kh3", "4d6kh3", 3, 18, 15869 / 1296),
        ("4d6k3", "4d6kh3", 3, 18, 15869 / 1296),
        ("4d6 dl1", "4d6kh3", 3, 18, 15869 / 1296),
        ("2d20kl1", "2d20kl1", 1, 20, 7.175),
        ("2d20dh", "2d20kl1", 1, 20, 7.175),
        ("2d20KH", "2d20kh1", 1, 20, 13.825),
        ("3d6kl3", "3d6", 3, 18, 10.5),
        ("100d100", "100d100", 100, 10_000, 5050),
        ("d{0, 2..6}", "1d{0,2..6}", 0, 6, 20 / 6),
        ("4df+2", "4dF+2", -2, 6, 2),
        ("2d6ro<=2+5", "2d6ro<=2+5", 7, 17, 40 / 3),
        ("4d6rr=1", "4d6rr1", 8, 24, 16),
        ("4dFrr=-1", "4dFrr=-1", 0, 4, 2),
        ("2d6!6kl1", "2d6!kl1", 1, 5, 2.2),
        ("6d10cs≥8", "6d10cs>=8", 0, 6, 1.8),
        ("3d20dl1dh1", "3d20dl1dh1", 1, 20, 10.5),
        ("4d6dl1dl1", "4d6kh2", 2, 12, 12110 / 1296),
        ("{d20, 10}k", "{1d20,10}kh1", 10, 20, 12.75),
        ("3d <= 10+2", "3d6<=12", 0, 1, 160 / 216),
        ("2d6 > 1d12", "2d6>1d12", 0, 1, 0.5),
        ("2d6==7", "2d6=7", 0, 1, 1 / 6),
        ("(1d6!)>=9", "(1d6!)>=9", 0, 1, 4 / 36),
        ("2d6cs6>=1", "(2d6cs6)>=1", 0, 1, 11 / 36),
        ("3d6<=18", "3d6<=18", 1, 1, 1),
        ("(1d20>=11)x7+1", "(1d20>=11)*7+1", 1, 8, 4.5),
        ("0d+1", "1", 1, 1, 1),
        ("3d1", "3", 3, 3, 3),
        ("5", "5", 5, 5, 5),
        (-5, "-5", -5, -5, -5),
        (np.int8(7), "7", 7, 7, 7),
    ],
)
def test_reads_dice_as_people_write_them(text, canonical, least, greatest, mean):
    dice = Dice(text)
    assert (str(dice), dice.min, dice.max) == (canonical, least, greatest)
    assert dice.mean == pytest.approx(mean, abs=1e-12)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("6d+2x3", "(6d+2)x3 or 6d+(2x3)"),
        ("1d8+1d6*2", "Add brackets"),
        ("ld6", "'1d6'"),
        ("IdlO", None),
        ("2dl0", "'2d10'"),
        ("1d2O", "'1d20'"),
        ("1d0", "one side"),
        ("d1!", "for ever"),
        ("1d6rr<=6", "for ever"),
        ("1d6rr6!", "all rolled again"),
        ("6d10>7", "(6d10)>=8, or (6d10)>=7 to include 7. To count dice, write 6d10cs>=7 or 6d10cs>=8."),
        ("1d20+5<15", "1d20+5<=14, or 1d20+5<=15"),
        ("12>3d6", "11>=3d6, or 12>=3d6"),
        ("2d6ro<2", "2d6ro<=2 to include 2, or 2d6ro<=1"),
        ("6d10!>8", "6d10!>=8 to include 8, or 6d10!>=9"),
        ("6d10cs>7", "6d10cs>=7 to include 7, or 6d10cs>=8"),
        ("4d6r1", "ro1 for once, or rr1"),
        ("4d6r<2", "2d6ro<=2"),
        ("4d6ro", "one number"),
        ("1d6!>=1d8", "(1d6!)>="),
        ("1d6!>=9", "(1d6!)>=9"),
        ("1d6! >= 5", "1d6!>=5 for dice that explode on 5 or more, or (1d6!)>=5"),
        ("4d6kh3ro1", "order"),
        ("5d10x", "5d10!"),
        ("1<=1d6<=4", "one test"),
        ("{4d6}kh3", "leave the braces out"),
        ("{1d6,1d8", "not closed"),
        ("d{}", "d{0,0,1,2}"),
        ("d{6..1}", "1..6"),
        ("3d6<=8..16", "`montecarlo dice`"),
        ("d{1..1001}", "1,000 listed"),
        ("1d1001ro1", "1,000 sides"),
        ("1d100!>=2", "200 likely explosions"),
        ("200d{1..1000}", "100,000 steps"),
        ("2d{0,1,1000000000}", "100,000 steps"),
        ("100d100ro1kh50", "work"),
        ("90d6!kh3", "100 dice"),
        ("1d6cs>=99999999999999999999", "1,000,000,000"),
        ("{" * 21 + "1" + ",1}" * 21, "20 brackets"),
        ("1d6/2", "division"),
        ("1.5d6", "whole numbers"),
        ("2-12", "such as 2d6,"),
        ("2\u20137", "such as 1d6+1,"),
        ("2024-01-06", "date"),
        ("1d 2", "1d2, 1d+2 or 1d-2"),
        ("1d6x1d6", "not by other dice"),
        ("2d6kh3", "keep 3 of 2"),
        ("2d6dl2", "drop 2 of 2"),
        ("(1d6", "not closed"),
        ("1d6+", "ends too soon"),
        (" ", "empty"),
        ("2d cut", "'cut' is not understood"),
        *[
            (text, None)
            for text in ["AK-98", "d", "1d6²", "1d1 0", "1 2d6", "1d+2(2)", "4d6d1", "1d6)", "٣d6"]
        ],
        *[(value, "whole number") for value in [None, True, 2.5, float("nan"), ["1d6"]]],
        ("999999999d999999999", "1,000 dice"),
        ("600d6+600d4", "1,000 dice"),
        ("1d100001", "100,000 sides"),
        ("1000d1000", "100,000 steps"),
        ("1d6x1000000000", "1,000,000,000"),
        ("101d6kh1", "100 dice"),
        ("50d1000kh20", "10,000"),
        ("+".join(f"d{sides}" for sides in range(2, 15)), "12 different"),
        ("(" * 21 + "1" + ")" * 21, "20 brackets"),
        pytest.param("(" * 100_000, "500 characters", id="many brackets"),
        pytest.param(10**5000, "1,000,000,000", id="huge number"),
    ],
)
def test_refusals_name_the_cause(text, says):
    with pytest.raises(InputError, match=says and re.escape(says)) as refusal:
        Dice(text)
    assert len(str(refusal.value)) < 300


@pytest.mark.parametrize(
    ("text", "rewrites", "mean"),
    [
        ("5d10x10", ["5d10*10", "5d10!"], 275),
        ("2d6>=6", ["(2d6)>=6", "2d6cs>=6"], 26 / 36),
        ("4dF>=1", ["(4df)>=1", "4dfcs>=1"], 31 / 81),
    ],
)
def test_a_spelling_that_tools_read_differently_warns_once(text, rewrites, mean):
    with pytest.warns(InputWarning, match=" .* ".join(map(re.escape, rewrites))):
        dice = Dice(text)
    # Any other warning is an error.
    assert dice == Dice(rewrites[0]) == Dice(str(dice)) != Dice(rewrites[1])
    assert (dice.mean, (dice + 1).mean) == pytest.approx((mean, mean + 1))


@pytest.mark.parametrize(
    "text", ["3dx6", "1d10x10", "5d10x5", "5d10×10", "2d6>=7", "1d20>=11", "2d20kh1>=11"]
)
def test_a_spelling_that_tools_agree_on_does_not_warn(text):
    with warnings.catch_warnings(action="error"):
        assert Dice(text).mean > 0


def test_dice_are_values():
    dice = Dice("1d8+2d+1")
    assert {dice, Dice("1+d6+d8+d6"), pickle.loads(pickle.dumps(dice)), copy.deepcopy(dice)} == {dice}
    assert dice != Dice("1d8+2d")
    assert Dice("2d6") != Dice("1d6x2")
    with pytest.raises(AttributeError):
        dice._shorthand = False


def test_a_bonus_keeps_the_style_and_the_limits():
    assert [str(d) for d in (Dice("1d") + 2, Dice("2d8+1") - 1, 1 + Dice("6dx2"))] == [
        "1d+2",
        "2d8",
        "6dx2+1",
    ]
    assert Dice("1d") - np.int8(-128) == Dice("1d+128")
    with pytest.raises(InputError, match="limit"):
        Dice("1d") + 10**9
    with pytest.raises(TypeError):
        Dice("1d") + 0.5


@pytest.mark.filterwarnings("error")
def test_as_a_pydantic_field():
    class Weapon(BaseModel):
        damage: Dice
        spare: Dice | None = None
        hp: Dice | list[int] = [1]

    weapon = Weapon(damage="2D\u22121")
    assert weapon.model_dump() == {"damage": "2d-1", "spare": None, "hp": [1]}
    assert Weapon.model_validate_json(weapon.model_dump_json()) == weapon == Weapon(damage=Dice("2d6-1"))
    assert Weapon(damage=3, spare="1d", hp="2d8").model_dump() == {"damage": "3", "spare": "1d", "hp": "2d8"}
    assert {"type": "string"} in Weapon.model_json_schema()["properties"]["damage"]["anyOf"]
    with pytest.raises(ValidationError, match="1d6"):
        Weapon(damage="ld6")


def test_plain_text_leaves_words_alone():
    assert plain_text("Zoë\u2019s  snow\u00adshoes\u2014½ m², ¥5") == "Zoë\u2019s snowshoes-½ m², ¥5"


PIECES = [*"0123456d%+-x*() !l", "kh", "kl", "dl", "2d6", "d20", "3d", "100", "999999", "\u2212", "×"]
PIECES += [*"{},<=>F", "d{0,2}", "..", "ro", "rr", "cs", ">=", "<=", "!!", "4d6", "ro1", "{d4,d6}", ">=3"]


@pytest.mark.filterwarnings("ignore::montecarlo.errors.InputWarning")
@seeded
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_any_text_gives_dice_or_an_input_error(text):
    try:
        dice = Dice(text)
    except InputError:
        return
    assert Dice(str(dice)) == dice
    assert dice.min <= dice.roll(20, seed=0).min() <= dice.max


def _pool(size, sides):
    return f"{size}d{sides}", size, size * sides


def _sum(left, right):
    return f"({left[0]})+({right[0]})", left[1] + right[1], left[2] + right[2]


def _difference(left, right):
    return f"({left[0]})-({right[0]})", left[1] - right[2], left[2] - right[1]


def _multiple(inner, times):
    return f"({inner[0]})x{times}", inner[1] * times, inner[2] * times


expressions = st.recursive(
    st.builds(_pool, st.integers(0, 5), st.integers(1, 12))
    | st.integers(0, 300).map(lambda n: (str(n), n, n)),
    lambda inner: st.one_of(
        st.builds(_sum, inner, inner),
        st.builds(_difference, inner, inner),
        st.builds(_multiple, inner, st.integers(0, 3)),
    ),
    max_leaves=4,
)


@seeded
@given(expressions)
def test_well_formed_dice_follow_interval_arithmetic(expression):
    text, least, greatest = expression
    dice = Dice(text)
    totals, chances = dice.odds()
    assert (dice.min, dice.max) == (totals[0], totals[-1]) == (least, greatest)
    assert totals @ chances == pytest.approx((least + greatest) / 2, abs=1e-8)
    assert np.isin(dice.roll(50, seed=0), totals).all()
    assert Dice(str(dice)) == dice
    assert str(Dice(str(dice))) == str(dice)
