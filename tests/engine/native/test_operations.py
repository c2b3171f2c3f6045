"""Machine code against numpy, on what random rules do not reach: fractions, wide types and many dice."""

import operator

import pytest

import montecarlo as mc
from montecarlo.engine.native import rolls
from tests.engine.back_ends import assert_back_ends_agree
from tests.engine.toys import scenario

DICE = [
    "3d",
    "1d2",
    "1d-2",
    "d%",
    "1d256",
    "1d257",
    "6dx2",
    "4d6kh3",
    "5d20kl2",
    "2d6-1d8",
    "(1d4+1)*1000",
    "100d6",
]


@pytest.fixture(params=[False, True], ids=["plain", "fused"])
def agree(request, monkeypatch):
    return lambda made, **options: assert_back_ends_agree(made, monkeypatch, fused=request.param, **options)


def outputs(function, steps=1):
    """A scenario that keeps each of the whole numbers that the function makes of its dice."""
    count = 12

    def step(s, dice):
        for place, value in enumerate(function(dice)):
            s[f"x{place}"] = value

    start = {f"x{place}": 0 for place in range(count)}
    return scenario(step, start, lambda s: {name: s[name] for name in start}, steps)


def test_dice(agree):
    agree(outputs(lambda dice: [dice.roll(text, text) for text in DICE], steps=2))
    assert rolls.words_of(mc.Dice("4d6kh3")) == [0, 1]
    assert rolls.words_of(mc.Dice("100d6")) is None


def test_a_word_that_would_make_the_faces_uneven_is_drawn_again(agree):
    sides = 99_876
    assert (1 << 32) % sides / (1 << 32) * 1_000_000 > 10
    agree(outputs(lambda dice: [dice.roll(f"1d{sides}", "big") + 1]), trials=range(1_000_000))


@pytest.mark.parametrize("scale", [1, 100, 1_000_000, 10**15, 0.1], ids=str)
def test_quotients_and_remainders(scale, agree):
    def divisions(dice):
        a = (dice.roll("1d201", "a") - 101) * scale + dice.roll("1d3", "odd") - 2
        b = dice.roll("1d20", "b") * 2 - 21
        pairs = [(a, b), (a, 7), (a, -3), (a, b * scale), (abs(a), 6), (1000, b)]
        found = [divide(x, y) for divide in (operator.floordiv, operator.mod) for x, y in pairs]
        return [mc.clamp(each, -2000, 2000) * 2**48 // 1 for each in found] if scale == 0.1 else found

    agree(outputs(divisions))


def test_fractions(agree):
    def step(s, dice):
        a, b = dice.roll("1d20", "a") / 7, dice.roll("1d6", "b") * 0.3 - 1
        s.x = (mc.minimum(a, b) + mc.maximum(a * b, 0.25)) * 1e6 // 1
        s.y = (
            (a < b) + 2 * (a <= 1) + 4 * (a == 2) + mc.pick(dice.roll("1d3", "c") - 1, [a, b, 1.5]) * 80 // 1
        )
        s.total += mc.where(a > 1, a / b, b - a) + dice.roll("1d30", "d").map(lambda n: n**0.5)

    start = {"x": 0, "y": 0, "total": mc.Counter()}
    agree(scenario(step, start, lambda s: {name: s[name] for name in start}, 5))


def test_tables_of_values(agree):
    functions = [lambda n: n * n, lambda n: n // 40, lambda n: n % 2 == 0, lambda n: n**7]
    agree(outputs(lambda dice: [(dice.roll("1d200", str(n)) - 100).map(f) for n, f in enumerate(functions)]))


def test_values_that_change_places(agree):
    def step(s, dice):
        s.x, s.y, s.z, s.twin = s.y, s.x, s.x + s.z, s.x + s.z

    class Swap(type(scenario(step, metrics=lambda s: {n: s[n] for n in ("x", "y", "z", "twin")}, steps=3))):
        def start(self, dice):
            return {"x": dice.roll("1d6", "x"), "y": dice.roll("1d9", "y"), "z": 0, "twin": 0}

    agree(Swap())
