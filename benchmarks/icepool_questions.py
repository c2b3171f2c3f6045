"""The questions of questions.py, as a user of icepool would write them."""

from collections.abc import Callable
from typing import Any

import icepool
from icepool import Die, d4, d6, d8, d10, d12, d20


def chance(die: Die) -> float:
    return float(die.probability(True))


def action_vs_challenge() -> float:
    return chance((d6 + 2).map(lambda action: 2 @ (d10 < action)) == 1)


def big_crits() -> float:
    return float(d20.map(lambda roll: d8 + 10 if roll == 20 else d8 + 2 if roll + 5 >= 15 else 0).mean())


def better_array() -> float:
    scores = d6.highest(4, 3).pool(6)
    return chance(scores.sort_pair(">=", scores).size() == 6)


def death_saves() -> float:
    def save(successes: int, failures: int, roll: int) -> tuple[int, int]:
        if successes >= 3 or failures >= 3:
            return successes, failures
        return successes + (3 if roll == 20 else roll >= 10), failures + (2 if roll == 1 else roll < 10)

    return chance(Die([(0, 0)]).map(save, d20, star=True, repeat=5).marginals[0] >= 3)


def usage_die() -> float:
    dice = (d20, d12, d10, d8, d6, d4)

    def use(shrunk: int) -> Die | int:
        return shrunk if shrunk == len(dice) else (dice[shrunk] <= 2).if_else(shrunk + 1, shrunk)

    return float(Die([0]).mean_time_to_absorb(use))


def risk_battle() -> float:
    def fight(a: int, b: int) -> Any:
        if not a or not b:
            return a, b
        pairs = min(a, b, 2)
        wins = d6.pool(min(a, 3)).highest(pairs).sort_pair(">", d6.pool(min(b, 2)).highest(pairs)).size()
        return wins.map(lambda won: (a - pairs + won, b - won))

    return chance(Die([(10, 10)]).map(fight, repeat="inf").marginals[1] == 0)


def pool_attrition() -> float:
    @icepool.multiset_function
    def wins(a: Any, b: Any) -> Any:
        return a.sort_pair(">", b).size(), a.sort_pair("<", b).size()

    def fight(a: int, b: int) -> Any:
        if not a or not b:
            return a, b
        # Equal sizes, since icepool 2.1's sort_pair is wrong when the left pool is the smaller.
        won = wins(d6.pool(a).highest(min(a, b)), d6.pool(b).highest(min(a, b)))
        return won.map(lambda by_a, by_b: (a - by_b, b - by_a))

    return chance(Die([(6, 5)]).map(fight, repeat="inf").marginals[1] == 0)


def modifier_deck() -> float:
    full = (1, 1, 5, 6, 5, 1, 1)

    def attack(deck: tuple[int, ...], damage: int) -> Die:
        def after(card: int) -> Any:
            left = full if card in (0, 6) else tuple(n - (kind == card) for kind, n in enumerate(deck))
            return left, damage + card

        return Die(dict(enumerate(deck))).map(after)

    return chance(Die([(full, 0)]).map(attack, repeat=10).marginals[1] >= 30)


QUESTIONS: dict[str, Callable[[], float]] = {
    "two_d10": lambda: chance(2 @ d10 + 3 >= 15),
    "ability_score": lambda: chance(d6.highest(4, 3) >= 15),
    "middle_d20": lambda: chance(d20.middle(3) >= 15),
    "fudge": lambda: chance(4 @ Die([-1, 0, 1]) + 2 >= 4),
    "great_weapon": lambda: float((2 @ d6.reroll([1, 2], depth=1) + 5).mean()),
    "wild_die": lambda: chance(icepool.highest(d8.explode(), d6.explode()) >= 8),
    "roll_and_keep": lambda: chance(d10.explode(depth=3).highest(6, 3) >= 30),
    "double_tens": lambda: chance(8 @ Die([0, 0, 0, 0, 0, 0, 1, 1, 1, 2]) >= 5),
    "action_vs_challenge": action_vs_challenge,
    "big_crits": big_crits,
    "matched_set": lambda: chance(d10.pool(10).largest_count() >= 3),
    "cancelling_dice": lambda: chance((d6.pool(6) - d6.pool(4)).highest(1).sum() >= 4),
    "better_array": better_array,
    "death_saves": death_saves,
    "usage_die": usage_die,
    "risk_battle": risk_battle,
    "pool_attrition": pool_attrition,
    "modifier_deck": modifier_deck,
}
