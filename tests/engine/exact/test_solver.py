import icepool
import numpy as np
import pytest

import montecarlo as mc
from montecarlo.engine.exact import transitions
from montecarlo.engine.exact.row_index import RowIndex
from montecarlo.engine.program.equivalence import Equivalence
from tests.engine.toys import WaitForSix, odds, scenario


def add_2d6(s, dice):
    s.x += dice.roll("2d6", "gain")


def test_a_long_sum_agrees_with_icepool_in_its_tails_too():
    die = 60 @ icepool.d6
    expected = {total: float(die.probability(total)) for total in die.outcomes()}
    assert odds(scenario(add_2d6, steps=30)) == pytest.approx(expected, rel=1e-9, abs=0)


def test_a_step_may_read_the_clock():
    def step(s, dice):
        s.x += dice.roll("1d4", "die") <= s.steps

    assert odds(scenario(step, steps=3)) == pytest.approx({0: 3 / 8, 1: 1 / 2, 2: 1 / 8})


def test_rows_wider_than_one_word_keep_their_own_numbers():
    rng = np.random.default_rng(1)
    spans = [(-(2**40), 2**40, False)] * 3 + [(0, 1, False), (5, 5, False), (0.0, 1.0, True)]
    columns = [rng.choice([-(2**40), 3, 2**40], 500) for _ in range(3)]
    columns += [rng.integers(0, 2, 500), np.full(500, 5), rng.choice([0.1, 0.7], 500)]
    table = RowIndex(spans)
    numbers = np.concatenate(
        [table.number([c[half] for c in columns], 250) for half in np.split(np.arange(500), 2)]
    )
    assert len(table) == len(set(zip(*columns, strict=True)))
    assert all(np.array_equal(*pair) for pair in zip(table.unpack(numbers), columns, strict=True))


def test_past_the_budget_exact_refuses_with_advice_and_auto_samples():
    made = scenario(add_2d6, steps=30)
    with pytest.raises(mc.InputError, match=r"too big.*x \(\d+ values\).*Counter.*'sample'"):
        mc.run(made, method="exact", max_states=100)
    fallen_back = mc.run(made, method="auto", max_states=100, trials=100)
    assert (fallen_back.method, fallen_back.trials) == ("sample", 100)
    assert "too big" in repr(fallen_back)
    assert mc.run(made, method="auto").method == "exact"


def test_a_long_step_is_refused_before_most_of_its_rolls_are_prepared(monkeypatch):
    def step(s, dice):
        faces = [dice.roll("1d6", f"die {number}") for number in range(100)]
        s.x = sum(face == faces[-1] for face in faces)

    prepared, tape = [], transitions.compile
    monkeypatch.setattr(transitions, "compile", lambda *nodes: prepared.append(nodes) or tape(*nodes))
    assert mc.run(scenario(step), method="auto", max_states=100, trials=10).method == "sample"
    # The fifth die makes 6 ** 5 rows, and the budget allows 3,000.
    assert 0 < len(prepared) < 10


def test_short_of_memory_auto_samples_and_exact_says_so(monkeypatch):
    monkeypatch.setattr(RowIndex, "number", lambda *_: np.empty(1 << 60, np.int8))
    made, options = scenario(add_2d6, steps=3), {"trials": 100, "seed": 1}
    fallen_back = mc.run(made, method="auto", **options)
    assert fallen_back.summary().equals(mc.run(made, **options).summary())
    assert "Memory ran short" in repr(fallen_back)
    assert mc.compare(WaitForSix(), made, method="auto", **options).method == "sample"
    with pytest.raises(mc.InputError, match="memory ran short"):
        mc.run(made, method="exact")


def test_a_roll_with_too_many_faces_is_refused_before_they_are_tried():
    def step(s, dice):
        s.x = dice.roll("1d100000", "one") * 100_000 + dice.roll("1d100000", "two")

    with pytest.raises(mc.InputError, match="too big"):
        mc.run(scenario(step), method="exact")


class Climb(mc.Scenario):
    ledge: int = 500
    unused: int = 0

    def start(self, dice):
        return {"height": 0}

    def step(self, s, dice):
        s.height += dice.roll("1d6", "climb")

    def finished(self, s):
        return s.height >= self.ledge

    def metrics(self, s):
        return {"steps": s.steps}


def test_scenarios_play_alike_only_if_no_rule_differs_even_far_along():
    assert Equivalence(Climb()).holds_for(Climb(unused=3))
    assert not Equivalence(Climb()).holds_for(Climb(ledge=501))
    assert not Equivalence(WaitForSix()).holds_for(WaitForSix(limit=201))
