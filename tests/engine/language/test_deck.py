from math import comb

import pytest
from scipy.stats import hypergeom

import montecarlo as mc
from tests.engine.back_ends import assert_back_ends_agree, needs_fast
from tests.engine.branches import assert_branches_change_no_trial


class Attacks(mc.Scenario):
    """The question `modifier_deck`, with the deck kept from step to step."""

    def start(self, dice):
        return {"deck": dice.deck({0: 1, 1: 1, 2: 5, 3: 6, 4: 5, 5: 1, 6: 1}), "damage": 0}

    def step(self, s, dice):
        card = s.deck.draw("attack")
        s.damage += card
        with mc.when((card == 0) | (card == 6)):
            s.deck.shuffle()

    def finished(self, s):
        return s.steps == 10

    def metrics(self, s):
        return {"enough": s.damage >= 30, "left": s.deck.left.size}


def test_a_deck_is_kept_from_step_to_step():
    assert mc.run(Attacks(), method="exact").chance("enough") == pytest.approx(0.550738709809, abs=1e-9)
    assert mc.run(Attacks(), trials=50_000, seed=1).chance("enough") == pytest.approx(0.5507, abs=0.007)


@needs_fast
def test_machine_code_draws_the_same_cards(monkeypatch):
    assert_back_ends_agree(Attacks(), monkeypatch)


def test_branches_draw_the_same_cards(monkeypatch):
    assert_branches_change_no_trial(Attacks(), 0, monkeypatch)


def test_a_script_gives_each_cards_place_among_those_left():
    story = mc.play(Attacks(), [2, 2, 18], steps=3)
    assert [line[-16:] for line in story.lines if "draws" in line] == [
        f"aws {n} for attack" for n in (5, 4, 0)
    ]
    assert (story.state["damage"], story.outcome["left"]) == (9, 20)


@pytest.mark.parametrize("options", [{"method": "exact"}, {"trials": 100_000, "seed": 1}])
def test_a_hand_is_hypergeometric(options):
    def lands(dice):
        size = dice.roll("1d2+5", "size")
        return dice.deck({"land": 24, "spell": 30, "trick": 6}).draw("hand", size=size).count("land")

    found = mc.run(lands, **options).distribution("result")
    expected = [(hypergeom.pmf(n, 60, 24, 6) + hypergeom.pmf(n, 60, 24, 7)) / 2 for n in range(8)]
    assert found.tolist() == pytest.approx(expected, abs=0.005 if "seed" in options else 1e-12)


def test_a_hand_is_read_as_a_pool():
    def full_house(dice):
        hand = dice.deck(dict.fromkeys(range(2, 15), 4)).draw("hand", size=5)
        return (hand.largest_set == 3) & (hand.sets(2) == 2)

    assert mc.run(full_house, method="exact").chance("result") == pytest.approx(3744 / comb(52, 5))


def test_a_deck_drawn_from_in_start_is_kept_as_it_was_left():
    class Bag(mc.Scenario):
        def start(self, dice):
            bag = dice.deck(["skull", "star", "star", "star"])
            return {"cursed": bag.draw("first") == "skull", "bag": bag}

        def step(self, s, dice):
            s.cursed |= s.bag.draw("token") == "skull"

        def finished(self, s):
            return s.cursed

        def metrics(self, s):
            return {"draws": s.steps + 1}

    assert mc.run(Bag(), method="exact").distribution("draws").to_dict() == pytest.approx(
        dict.fromkeys((1, 2, 3, 4), 0.25)
    )


def test_the_best_time_to_stop_drawing_is_found():
    class RedAndBlack(mc.Scenario):
        stops: mc.Tactic[bool] = False

        def start(self, dice):
            return {"deck": dice.deck({1: 26, -1: 26}), "won": 0, "done": False}

        def step(self, s, dice):
            s.done = dice.decide("stops", sees={"won": s.won, "left": s.deck.left.size})
            with mc.when(~s.done):
                s.won += s.deck.draw("card")

        def finished(self, s):
            return s.done | (s.deck.left.size == 0)

        def metrics(self, s):
            return {"won": s.won}

    best = mc.best_tactics(RedAndBlack(), "stops", maximize="won", method="exact")
    assert best.value == pytest.approx(41984711742427 / 15997372030584)


@pytest.mark.parametrize(
    ("rule", "says"),
    [
        (lambda dice: dice.deck([1, 2]).draw("hand", size=dice.roll("1d3", "n")).total, "empty"),
        (lambda dice: dice.deck([]).draw("card"), "1 to 1,000"),
        (lambda dice: dice.deck([1, "skull"]).draw("card"), "all names"),
        (lambda dice: dice.deck({1: -1, 2: 3}).draw("card"), "counts"),
        (lambda dice: dice.deck(["skull", "star"]).draw("card") == "scull", "'skull'"),
        (lambda dice: dice.deck(["skull", "star"]).draw("hand", size=2).total, "no numbers"),
        (lambda dice: dice.deck(["skull", "star"]).left.count("scull"), "'skull'"),
    ],
)
def test_a_slip_is_explained(rule, says):
    with pytest.raises(mc.InputError, match=says):
        mc.run(rule, method="exact")
