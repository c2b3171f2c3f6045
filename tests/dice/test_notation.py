import copy
import pickle
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, ValidationError

from montecarlo.dice import Dice, plain_text
from montecarlo.errors import InputError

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
        ("d1!", "exploding"),
        ("1d6/2", "division"),
        ("1.5d6", "whole numbers"),
        ("4dF", "4d3-8"),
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
