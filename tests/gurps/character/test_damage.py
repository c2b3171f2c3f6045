import random

import pytest

from montecarlo.dice import Dice
from montecarlo.errors import InputError
from montecarlo.gurps.character.damage import Damage, basic_damage

TABLE = """
0-2 1d-6 1d-5; 3-4 1d-5 1d-4; 5-6 1d-4 1d-3; 7-8 1d-3 1d-2; 9 1d-2 1d-1; 10 1d-2 1d; 11 1d-1 1d+1;
12 1d-1 1d+2; 13 1d 2d-1; 14 1d 2d; 15 1d+1 2d+1; 16 1d+1 2d+2; 17 1d+2 3d-1; 18 1d+2 3d; 19 2d-1 3d+1;
20 2d-1 3d+2; 21 2d 4d-1; 22 2d 4d; 23 2d+1 4d+1; 24 2d+1 4d+2; 25 2d+2 5d-1; 26 2d+2 5d; 27-28 3d-1 5d+1;
29-30 3d 5d+2; 31-32 3d+1 6d-1; 33-34 3d+2 6d; 35-36 4d-1 6d+1; 37-38 4d 6d+2; 39-44 4d+1 7d-1;
45-49 5d 7d+1; 50-54 5d+2 8d-1; 55-59 6d 8d+1; 60-64 7d-1 9d; 65-69 7d+1 9d+2; 70-79 8d 10d; 80-89 9d 11d;
90-99 10d 12d; 200 21d 23d
"""


@pytest.mark.parametrize(("span", "thrust", "swing"), [row.split() for row in TABLE.split(";")])
def test_every_row_of_the_damage_table(span, thrust, swing):
    ends = [int(end) for end in span.split("-")]
    assert {basic_damage(st) for st in range(ends[0], ends[-1] + 1)} == {(Dice(thrust), Dice(swing))}


@pytest.mark.parametrize(
    ("typed", "dice", "kind", "divisor"),
    [
        ("sw+1 cut", "2d", "cut", 1),
        ("thr imp", "1d", "imp", 1),
        ("2d-1 pi+", "2d-1", "pi+", 1),
        ("1d+2(2) cr", "1d+2", "cr", 2),
        (" SW − 2\u00a0Cut ", "2d-3", "cut", 1),
        ("2d pi–", "2d", "pi-", 1),
        ("Thrust+1 (0.5) Impaling", "1d+1", "imp", 0.5),
        ("thr(0,5) imp", "1d", "imp", 0.5),
        ("6d×2(3) pi++", "6dx2", "pi++", 3),
        ("3d large piercing", "3d", "pi+", 1),
        ("sw+1d+1 cr", "3d", "cr", 1),
        ("2dcr", "2d", "cr", 1),
        ("1d6+1cut", "1d+1", "cut", 1),
        ("2 burn", "2", "burn", 1),
    ],
)
def test_damage_as_typed_at_st_13(typed, dice, kind, divisor):
    damage = Damage.parse(typed)
    assert (damage.rolled_with(Dice("1d"), Dice("2d-1")), damage.type, damage.divisor) == (
        Dice(dice), kind, divisor,
    )  # fmt: skip
    assert Damage.parse(str(damage)) == damage


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("2d", "Give dice and a type"),
        ("sw+1", "Give dice and a type"),
        ("cut", "Give dice and a type"),
        ("(2) cr", "Give dice and a type"),
        ("AK-98", "Give dice and a type"),
        ("AK-98 pi", "ak-98"),
        (7, "Give dice and a type"),
        ("1d cutt", "Did you mean 'cut'"),
        ("1d(0) cr", "divisor"),
        ("2d tox", "covers 'tox'"),
        ("6d cr ex", "covers 'ex'"),
        ("spec.", "covers 'spec'"),
        ("1d imp + 1d burn", "imp"),
    ],
)
def test_what_is_not_damage(typed, cause):
    with pytest.raises(InputError, match=cause):
        Damage.parse(typed)


def test_any_text_gives_damage_that_can_be_written_back_or_an_input_error():
    pieces = ["sw", "thr", "1d", "2d6", "+", "-", "1", "3", "(2)", "(", ")", " ", "x", ".", "d", "²"]
    luck, read = random.Random(1), 0
    for _ in range(4000):
        text = "".join(luck.choices(pieces, k=luck.randint(1, 5))) + luck.choice([" cr", " pi+", "cut", ""])
        try:
            damage = Damage.parse(text)
        except InputError:
            continue
        read += 1
        assert Damage.parse(str(damage)) == damage, text
        assert damage.rolled_with(Dice("1d"), Dice("1d")).mean == pytest.approx(
            damage.dice.mean + 3.5 * bool(damage.base)
        ), text
    assert read > 200
