import pytest

import montecarlo as mc
from montecarlo.engine.program.equivalence import Equivalence
from montecarlo.gurps import March
from tests.balance.scenarios import Throw, Walk


def test_the_march_ranks_its_switches_along_with_its_numbers():
    found = mc.sensitivity(March(), metric="collapsed", trials=4000, seed=1)
    table = found.table.set_index(["parameter", "change"])
    order = list(dict.fromkeys(found.table["parameter"]))
    assert order.index("character.ht") < order.index("rules.fatigue_edition") < order.index("rules.hex_yards")
    assert list(table.loc["rules.fatigue_edition", "3 → 4"][["kind", "verdict"]]) == ["switch", "real"]
    # The known chance at ST 9 is 21.7%, against Joe's 9.99%.
    assert table.ci_low["character.st", "10 → 9"] < 0.117 < table.ci_high["character.st", "10 → 9"]
    # He is on a road, so neither the forest nor the roll that it modifies can matter.
    for idle in ("rules.terrain_modifies", "rules.terrains.forest"):
        assert (table.loc[idle, ["difference", "ci_low", "ci_high"]] == 0).all(axis=None)
    assert "The ruling that matters most is fatigue edition 3 → 4" in found.finding()


def test_every_kind_of_parameter_moves_by_its_own_step():
    table = mc.sensitivity(Throw(), "pay", method="exact").table
    assert dict(zip(table.parameter + " " + table.change, table.difference, strict=True)) == pytest.approx(
        {
            "style plain → triple": 6,
            "style plain → double": 3,
            "prize 10 → 9": -0.3,
            "prize 10 → 11": 0.3,
            "chance 30 → 29": -0.1,
            "chance 30 → 31": 0.1,
            "ties_hit yes → no": -0.1,
            "bonuses.2 0 → -1": -0.1,
            "bonuses.2 0 → 1": 0.1,
            **dict.fromkeys(["colour 1 → 0", "colour 1 → 2", "bonuses.1 0 → -1", "bonuses.1 0 → 1"], 0),
            **dict.fromkeys(["rate 1.5 → 1.4", "rate 1.5 → 1.6"], 0),
        }
    )
    assert list(dict.fromkeys(table.parameter))[:3] == ["style", "prize", "chance"]


@pytest.mark.parametrize(
    ("dice", "changes"), [("2d", ["2d → 2d+1", "2d → 2d-1"]), (16, ["16 → 15", "16 → 17"])]
)
def test_dice_move_by_one_point(dice, changes):
    class Gift(Throw):
        gift: mc.Dice = mc.Dice(dice)

        def start(self, dice):
            return {"hit": True, "sum": dice.roll(self.gift, "gift")}

    table = mc.sensitivity(Gift(), "pay", only="gift", method="exact").table
    assert sorted(table["change"]) == changes
    assert sorted(table["difference"]) == pytest.approx([-1, 1])


def test_a_forbidden_step_is_marked_and_a_step_out_of_bounds_left_out():
    table = mc.sensitivity(March(pace=6), only=["pace", "character.load"], trials=100, seed=1).table
    assert sorted(table["change"]) == ["0 → 1", "6 → 5", "6 → 7"]
    assert "too fast" in table.set_index("change").reason["6 → 7"]


def test_a_masked_value_has_no_effect_and_raises_no_warning():
    table = mc.sensitivity(March(character={"per": 10}), only="character.iq", trials=100, seed=1).table
    assert list(table["verdict"]) == ["nil", "nil"]


def test_auto_samples_only_the_steps_too_big_to_solve():
    assert mc.sensitivity(Walk(), method="auto").method == "exact"
    assert mc.sensitivity(Walk(goal=200), method="auto", max_states=50, trials=50).method == "sample"
    assert mc.sensitivity(Throw(), "squared", method="auto", only="prize", trials=50).method == "sample"


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"metric": "pya"}, "Did you mean 'pay'"),
        ({"only": "prise"}, "Did you mean 'prize'"),
        ({"metric": "squared", "method": "exact"}, "Only sampling"),
    ],
)
def test_bad_requests_are_refused(keywords, words):
    with pytest.raises(mc.InputError, match=words):
        mc.sensitivity(Throw(), **keywords)


def test_likeness_is_not_fooled_by_a_rule_that_waits_for_a_large_value():
    class Late(Walk):
        bonus_from: int = 500

        def step(self, s, dice):
            s.total += dice.roll("1d", "stride") + (s.total >= self.bonus_from)

    equivalence = Equivalence(Late(goal=900))
    assert not equivalence.holds_for(Late(goal=900, bonus_from=501))
    assert not equivalence.holds_for(Throw())
    assert Equivalence(Throw()).holds_for(Throw(colour=2))
