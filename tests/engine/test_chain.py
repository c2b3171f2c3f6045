"""Chains of a user's own scenarios, against closed forms and separate recursions."""

from fractions import Fraction
from functools import cache

import numpy as np
import pytest

import montecarlo as mc
from montecarlo.engine.program.equivalence import Equivalence
from montecarlo.engine.sampler.sampler import Sampler
from tests.engine.back_ends import assert_back_ends_agree, choose


class Climb(mc.Scenario):
    """Each pitch costs 1 hp on a 1 or a 2."""

    pitches: int = 3

    def start(self, dice):
        return {"hp": 10, "slips": mc.Counter()}

    def step(self, s, dice):
        with mc.when(dice.roll("1d6", "grip") <= 2):
            s.hp -= 1
            s.slips += 1

    def finished(self, s):
        return (s.steps >= self.pitches) | (s.hp <= 0)

    def step_limit(self):
        return self.pitches

    def metrics(self, s):
        return {"hp": s.hp, "slips": s.slips, "unhurt": s.hp == 10}


class Duel(mc.Scenario):
    """A round is won on a 5 or 6, and costs 1 hp on a 1. A bold one is won on 4 to 6, or costs 1."""

    rounds: int = 300
    bold: mc.Tactic[bool] = False

    def start(self, dice):
        return {"hp": 10, "won": False}

    def step(self, s, dice):
        bold = dice.decide("bold", sees={"hp": s.hp})
        roll = dice.roll("1d6", "blow")
        s.won = roll >= 5 - bold
        s.hp -= ~s.won & (bold | (roll == 1))

    def finished(self, s):
        return s.won | (s.hp <= 0)

    def step_limit(self):
        return self.rounds

    def metrics(self, s):
        return {"won": s.won, "rounds": s.steps}


class Quest(mc.Chain):
    hp: int = 3
    climb: Climb = Climb()
    duels: tuple[Duel, ...] = (Duel(),)

    def start(self, dice):
        return {"hp": self.hp, "slips": mc.Counter()}

    def finished(self, s):
        return s.hp <= 0


AFTER_THE_CLIMB = {3: 8 / 27, 2: 12 / 27, 1: 6 / 27}
COMPLETED = sum(chance * (1 - 3.0**-hp) for hp, chance in AFTER_THE_CLIMB.items())


def test_a_chain_is_solved_exactly():
    result = mc.run(Quest(), method="exact")
    assert result.chance("completed") == pytest.approx(COMPLETED)
    assert result.chance("duels1_won") == pytest.approx(COMPLETED)
    assert result.chance("climb_fails") == pytest.approx(1 / 27)
    assert result.chance("duels1_fails") == pytest.approx(26 / 27 - COMPLETED)
    assert result.estimate("slips").estimate == pytest.approx(1)
    assert result.estimate("climb_hp").estimate == pytest.approx(2)
    # A round decides something with chance 1/2, and 1 in 3 of those is a wound.
    rounds = sum(chance * 2 * sum(3.0**-k for k in range(hp)) for hp, chance in AFTER_THE_CLIMB.items())
    assert result.estimate("duels1_rounds").estimate == pytest.approx(rounds)
    assert result.given(completed=True).chance("duels1_won") == pytest.approx(1)


@pytest.mark.parametrize("back_end", ["numpy", "native"])
def test_sampling_agrees_with_it(back_end, monkeypatch):
    choose(back_end, monkeypatch)
    quest = Quest(duels=[{}, {"bold": True}, {"rounds": 2}])
    exact, sampled = mc.run(quest, method="exact").summary(), mc.run(quest, trials=40_000, seed=1).summary()
    assert (abs(sampled.estimate - exact.estimate) <= sampled.ci_high - sampled.ci_low + 1e-12).all()


def test_machine_code_plays_the_same_trials(monkeypatch):
    assert_back_ends_agree(Quest(duels=[{}, {}]), monkeypatch)


def test_the_first_scene_meets_the_dice_that_it_would_alone_and_no_two_scenes_share_any():
    class Twice(mc.Chain):
        climbs: tuple[Climb, ...] = (Climb(), Climb())

        def start(self, dice):
            return {}

    both, alone = (Sampler(each, 4).scores(range(5000)) for each in (Twice(), Climb()))
    assert np.array_equal(both["climbs1_hp"], alone["hp"])
    assert abs(np.corrcoef(both["climbs1_hp"], both["climbs2_hp"])[0, 1]) < 0.05


def test_a_scene_that_is_cut_off_ends_the_chain():
    result = mc.run(Quest(hp=9, duels=[{"rounds": 1}, {}]), method="exact")
    assert result.chance("unfinished") == pytest.approx(2 / 3)
    assert result.chance("duels1_fails") == pytest.approx(2 / 3)


def test_a_story_is_its_sampled_trial():
    quest = Quest(duels=[{}, {}])
    result, scores = mc.run(quest, trials=100, seed=5), Sampler(quest, 5).scores(range(100))
    for trial in range(8):
        assert result.narrate(trial=trial).outcome == {name: each[trial] for name, each in scores.items()}


def test_scripted_dice_run_through_the_scenes():
    story = mc.play(Quest(), [1, 6, 6, ("blow", 1), ("blow", 5)])
    assert story.state == {"hp": 1}
    assert [line for line in story.lines if "now" in line][:2] == [
        "climb: now hp 3",
        "climb, step 1: now hp 2, slips 1",
    ]
    assert mc.play(Quest(), [1, 1, 6], steps=1).state == {"hp": 1}


@pytest.mark.parametrize("method", ["exact", "sample"])
def test_a_timeline_goes_scene_by_scene(method):
    left = sum(
        chance * sum((hp - k) * 2 / 3 ** (k + 1) for k in range(hp)) for hp, chance in AFTER_THE_CLIMB.items()
    )
    timeline = mc.run(Quest(), method=method, seed=1 if method == "sample" else None).timeline("hp")
    assert list(timeline.estimate) == pytest.approx([3, 2, left], abs=0.01)


def test_enter_and_leave_say_what_is_handed_on():
    class Mended(Quest):
        def start(self, dice):
            return {"wounds": dice.roll("1d2", "old wounds"), "time": 0}

        def enter(self, scene, s, dice):
            return {**scene.start(dice), "hp": 5 - s.wounds}

        def leave(self, scene, end, s, dice):
            s.wounds = 5 - end.hp
            s.time += end.steps
            if s.stage == "climb":
                s.wounds -= dice.roll("1d2", "bandage") - 1

        def finished(self, s):
            return False

    quest = Mended(duels=[{"rounds": 1}])
    for result in (mc.run(quest, method="exact"), mc.run(quest, trials=40_000, seed=1)):
        assert result.estimate("climb_hp").estimate == pytest.approx(2.5, abs=0.02)
        assert result.estimate("time").estimate == pytest.approx(4 - 1 / 27 / 2 / 2, abs=0.003)


@pytest.mark.parametrize("method", ["exact", "sample"])
def test_a_value_may_outgrow_its_guessed_range_and_be_handed_on(method):
    class Hoard(mc.Scenario):
        def start(self, dice):
            return {"gold": 0}

        def step(self, s, dice):
            s.gold += 10 * dice.roll("1d2", "find")

        def finished(self, s):
            return s.steps >= 40

        def metrics(self, s):
            return {"gold": s.gold}

    class Career(mc.Chain):
        delves: tuple[Hoard, ...] = (Hoard(),) * 3

        def start(self, dice):
            return {"gold": 0}

    result = mc.run(Career(), **({"trials": 5000, "seed": 1} if method == "sample" else {"method": method}))
    means = [result.estimate(name).estimate for name in ("delves1_gold", "delves2_gold", "gold")]
    assert means == pytest.approx([600, 1200, 1800], abs=3 if method == "sample" else 1e-6)


@cache
def best_chance(hp, rounds, duels):
    if hp == 0 or rounds == 0:
        return Fraction(0)
    won = best_chance(hp, 3, duels - 1) if duels > 1 else Fraction(1)
    same, hurt = (best_chance(left, rounds - 1, duels) for left in (hp, hp - 1))
    return max((2 * won + 3 * same + hurt) / 6, (won + hurt) / 2)


def test_best_tactics_look_ahead_to_later_scenes():
    best = mc.best_tactics(Quest(duels=[{"rounds": 3}] * 2), method="exact")
    expected = sum(chance * float(best_chance(hp, 3, 2)) for hp, chance in AFTER_THE_CLIMB.items())
    assert best.value == pytest.approx(expected)
    assert mc.run(best.variant, method="exact").chance("completed") == pytest.approx(expected)
    assert mc.run(best.variant, trials=40_000, seed=1).chance("completed") == pytest.approx(
        expected, abs=0.01
    )


def test_steps_in_a_tactic_count_from_the_start_of_its_scene():
    quest = Quest(hp=9, duels=[{"rounds": 2, "bold": [{"when": "steps == 0", "use": True}, False]}])
    assert mc.run(quest, method="exact").chance("completed") == pytest.approx(1 / 2 + 1 / 6)


def test_a_change_is_proved_idle_only_if_it_is():
    class Padded(Quest):
        idle: int = 0

    same = Equivalence(Padded())
    assert same.holds_for(Padded(idle=1))
    for change in ({"hp": 4}, {"climb.pitches": 2}, {"duels.1.bold": True}, {"duels.1.rounds": 5}):
        assert not same.holds_for(Padded().replace(change))


def test_slips_are_refused():
    class Misspelt(Quest):
        def start(self, dice):
            return {"hp": 3, "slipps": 0}

    class Empty(mc.Chain):
        def start(self, dice):
            return {}

    class Nested(Empty):
        quest: Quest = Quest()

    class ReadsACounter(Quest):
        duels: tuple[Duel, ...] = ()

        def leave(self, scene, end, s, dice):
            s.hp -= end.slips

    for chain, words in (
        (Misspelt, "'slips'"),
        (Empty, "scenes"),
        (Nested, "itself"),
        (ReadsACounter, "added"),
    ):
        with pytest.raises(mc.InputError, match=words):
            mc.run(chain(), trials=10)


class Draw(mc.Scenario):
    """Draws a card, and rolls a pool."""

    def start(self, dice):
        return {"deck": dice.deck([0, 0, 1]), "card": 0, "best": 0}

    def step(self, s, dice):
        s.card = s.deck.draw("card")
        s.best = dice.pool("3d4", "pool")[:1].total

    def finished(self, s):
        return s.steps >= 1

    def metrics(self, s):
        return {"card": s.card, "best": s.best}


class Draws(mc.Chain):
    draws: tuple[Draw, ...] = (Draw(),) * 3

    def start(self, dice):
        return {"deck": dice.deck([0, 0, 1])}

    def metrics(self, s):
        cards = sum(own["card"].value for own in s.scenes.values())
        return {"cards": cards, "best": s.scenes["draws.3"]["best"]}


def test_a_deck_is_handed_on_and_a_scene_may_roll_pools():
    best = 4 - (1 + 8 + 27) / 64
    assert list(mc.run(Draws(), method="exact").summary().estimate) == pytest.approx([1, best])
    sampled = mc.run(Draws(), trials=5000, seed=1)
    assert dict(sampled.distribution("cards")) == {1: 1}
    assert sampled.narrate().outcome["cards"] == 1
