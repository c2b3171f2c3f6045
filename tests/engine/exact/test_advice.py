"""Each piece of advice is given where it fits, and works when it is followed."""

import pytest

import montecarlo as mc


def refusal(rules, max_states=None):
    with pytest.raises(mc.InputError, match="too big") as error:
        mc.run(rules, method="exact", max_states=max_states)
    return str(error.value)


def solves(rules, max_states=None):
    return mc.run(rules, method="exact", max_states=max_states).method == "exact"


def haul(metric, start=0, kept=lambda gold: gold, ends=lambda s: s.steps == 30):
    class Haul(mc.Scenario):
        def start(self, dice):
            return {"gold": start}

        def step(self, s, dice):
            with mc.when(dice.roll("1d2", "finds") == 1):
                s.gold = kept(s.gold + dice.roll("1d20", "gold"))

        def finished(self, s):
            return ends(s)

        def metrics(self, s):
            return {"result": metric(s)}

    return Haul()


def test_a_counter_is_advised_for_a_mean():
    assert "only add to gold" in refusal(haul(lambda s: s.gold / 2), 100)
    assert solves(haul(lambda s: s.gold / 2, start=mc.Counter()), 100)


def test_a_ceiling_is_advised_for_a_threshold():
    said = refusal(haul(lambda s: s.gold >= 50), 100)
    assert "whether gold reaches 50" in said
    assert "Counter" not in said
    assert solves(haul(lambda s: s.gold >= 50, kept=lambda gold: mc.minimum(gold, 50)), 100)


def test_neither_is_advised_for_a_value_that_play_reads():
    said = refusal(haul(lambda s: s.gold, ends=lambda s: s.gold > 500), 100)
    assert "gold (" in said
    assert "Counter" not in said
    assert "minimum" not in said


def test_a_value_that_nothing_reads_is_named():
    assert "Nothing else reads gold" in refusal(haul(lambda s: s.steps), 100)


def test_a_pool_is_advised_for_rolls_that_must_all_be_remembered():
    def alike(dice):
        rolls = [dice.roll("1d10", f"die {n}") for n in range(10)]
        return mc.any_of(sum(a == b for b in rolls) >= 3 for a in rolls)

    assert 'dice.pool("1d10"' in refusal(alike, 2000)
    assert solves(lambda dice: dice.pool("1d10", "dice", size=10).largest_set >= 3, 2000)


def test_the_notation_is_advised_for_a_large_reroll():
    def rerolled(dice):
        pool = dice.pool("14d10", "dice")
        return pool.reroll(pool.only(at_most=2), "again").largest_set

    assert "pool 'dice'" in refusal(rerolled, 2000)
    assert solves(lambda dice: dice.pool("14d10ro<=2", "dice").largest_set, 2000)


def test_fewer_figures_are_advised_for_a_function():
    def scores(dice, count=4):
        return {f"score {n}": dice.roll("3d6", f"score {n}") for n in range(count)}

    assert "one or two at a time" in refusal(scores, 2000)
    assert solves(mc.load(scores, {"count": 2}), 2000)


def test_rolls_that_are_counted_afterwards_need_not_be_remembered():
    def successes(dice):
        rolls = [dice.roll("1d10", f"die {n}") for n in range(20)]
        return sum(roll >= 8 for roll in rolls)

    assert mc.run(successes, method="exact").estimate("result")[0] == pytest.approx(6)


def test_fewer_kinds_are_advised_for_a_deck():
    def flush(dice, cards: tuple[int, ...] = tuple(range(52))):
        return dice.deck(cards).draw("hand", size=5).count(lambda card: card % 4 == 0) == 5

    assert "only what the rule tells apart" in refusal(flush, 2000)
    assert solves(mc.load(flush, {"cards": [0] * 13 + [1] * 39}), 2000)
