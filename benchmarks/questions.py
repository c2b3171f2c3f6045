"""Questions that rule designers have asked in public, each written the plain way.

tests/dice/test_questions.py checks the answers, which come from separate brute-force calculations.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import montecarlo as mc
from montecarlo import Column, Roller, State


def action_vs_challenge(dice: Roller) -> Column:
    action = dice.roll("1d6+2", "action")
    return dice.pool("2d10", "challenge").count(at_most=action - 1) == 1


def big_crits(dice: Roller) -> Column:
    attack, damage = dice.roll("1d20", "attack"), dice.roll("1d8", "damage")
    return mc.where(attack == 20, damage + 10, mc.where(attack + 5 >= 15, damage + 2, 0))


def matched_set(dice: Roller) -> Column:
    return dice.pool("10d10", "pool").largest_set >= 3


def cancelling_dice(dice: Roller) -> Column:
    return (dice.pool("6d6", "action") - dice.pool("4d6", "danger")).highest >= 4


def better_array(dice: Roller) -> Column:
    first, second = dice.pool("4d6dl1", "first", size=6), dice.pool("4d6dl1", "second", size=6)
    return mc.all_of(mine >= his for mine, his in zip(first, second, strict=True))


class DeathSaves(mc.Scenario):
    def start(self, dice: Roller) -> dict[str, Any]:
        return {"successes": 0, "failures": 0}

    def step(self, s: State, dice: Roller) -> None:
        roll = dice.roll("1d20", "save")
        s.successes += mc.where(roll == 20, 3, roll >= 10)
        s.failures += mc.where(roll == 1, 2, roll < 10)

    def finished(self, s: State) -> Any:
        return (s.successes >= 3) | (s.failures >= 3)

    def metrics(self, s: State) -> dict[str, Any]:
        return {"result": s.successes >= 3}


class UsageDie(mc.Scenario):
    sides: tuple[int, ...] = (20, 12, 10, 8, 6, 4)

    def start(self, dice: Roller) -> dict[str, Any]:
        return {"shrunk": 0}

    def step(self, s: State, dice: Roller) -> None:
        rolls = [dice.roll(f"1d{sides}", f"d{sides}") for sides in self.sides]
        s.shrunk += mc.pick(s.shrunk, rolls) <= 2

    def finished(self, s: State) -> Any:
        return s.shrunk == len(self.sides)

    def metrics(self, s: State) -> dict[str, Any]:
        return {"result": s.steps}


class RiskBattle(mc.Scenario):
    attackers: int = 10
    defenders: int = 10

    def start(self, dice: Roller) -> dict[str, Any]:
        return {"a": self.attackers, "b": self.defenders}

    def step(self, s: State, dice: Roller) -> None:
        attack = dice.pool("1d6", "attack", size=mc.minimum(s.a, 3))
        defence = dice.pool("1d6", "defence", size=mc.minimum(s.b, 2))
        for mine, his in zip(attack, defence, strict=False):
            s.a -= mine <= his
            s.b -= mine > his

    def finished(self, s: State) -> Any:
        return (s.a == 0) | (s.b == 0)

    def metrics(self, s: State) -> dict[str, Any]:
        return {"result": s.b == 0}


class PoolAttrition(RiskBattle):
    attackers: int = 6
    defenders: int = 5

    def step(self, s: State, dice: Roller) -> None:
        a, b = dice.pool("1d6", "a", size=s.a), dice.pool("1d6", "b", size=s.b)
        s.a -= b.beats(a)
        s.b -= a.beats(b)


def modifier_deck(dice: Roller) -> Any:
    deck, damage = dice.deck({0: 1, 1: 1, 2: 5, 3: 6, 4: 5, 5: 1, 6: 1}), 0
    for attack in range(10):
        card = deck.draw(f"attack {attack + 1}")
        damage += card
        with mc.when((card == 0) | (card == 6)):
            deck.shuffle()
    return damage >= 30


class Pig(mc.Scenario):
    goal: int = 100
    holds_at: int = 20

    def start(self, dice: Roller) -> dict[str, Any]:
        return {"players": [{"score": 0}, {"score": 0}], "turn": 0, "player": 0}

    def step(self, s: State, dice: Roller) -> None:
        roll = dice.roll("1d6", "roll")
        s.turn = mc.where(roll == 1, 0, s.turn + roll)
        with mc.chosen(s.player, s.players) as player:
            holds = (s.turn >= self.holds_at) | (player.score + s.turn >= self.goal)
            player.score += mc.where(holds, s.turn, 0)
        with mc.when(holds | (roll == 1)):
            s.turn, s.player = 0, 1 - s.player

    def finished(self, s: State) -> Any:
        return mc.any_of(player.score >= self.goal for player in s.players)

    def metrics(self, s: State) -> dict[str, Any]:
        return {"result": s.players[0].score >= self.goal}


class Question(NamedTuple):
    answer: float
    # Notation, a function or a scenario, whose mean is the answer.
    rule: Any
    is_single_roll: bool = True


QUESTIONS = {
    "two_d10": Question(0.45, "2d10+3>=15"),
    "ability_score": Question(0.231481481481, "4d6dl1>=15"),
    "middle_d20": Question(0.216, "3d20dl1dh1>=15"),
    "fudge": Question(0.185185185185, "4dF+2>=4"),
    "great_weapon": Question(13.3333333333, "2d6ro<=2+5"),
    "wild_die": Question(0.246527777778, "{d8!!,d6!!}kh1>=8"),
    "roll_and_keep": Question(0.30937624, "6d10!!kh3>=30"),
    "double_tens": Question(0.375976, "8d{0,0,0,0,0,0,1,1,1,2}>=5"),
    "action_vs_challenge": Question(0.436666666667, action_vs_challenge),
    "big_crits": Question(3.975, big_crits),
    "matched_set": Question(0.60418864, matched_set),
    "cancelling_dice": Question(0.872018068416, cancelling_dice),
    "better_array": Question(0.20940818731, better_array),
    "death_saves": Question(0.595125, DeathSaves(), False),
    "usage_die": Question(30.0, UsageDie(), False),
    "risk_battle": Question(0.567592872135, RiskBattle(), False),
    "pool_attrition": Question(0.723598972329, PoolAttrition(), False),
    "modifier_deck": Question(0.550738709809, modifier_deck, False),
    "pig_hold_at_20": Question(0.534698326165, Pig(), False),
}


def solved(rule: str | mc.Scenario | Callable[..., Any]) -> float:
    if isinstance(rule, str):
        return mc.Dice(rule).mean
    return mc.run(rule, method="exact", progress=False).estimate("result").estimate
