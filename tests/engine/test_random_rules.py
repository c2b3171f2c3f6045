"""Random rules, run by the engine and by plain Python on Python's own integers, must agree.

This guards every shortcut between a rule and its numbers: folding, ranges, narrow types and merging.
"""

import operator
import random
from collections import Counter
from itertools import count, product

import numpy as np
import pytest

import montecarlo as mc
from montecarlo.engine.sampler.sampler import Sampler
from montecarlo.scenario import lift
from tests.engine.back_ends import BACK_ENDS, assert_back_ends_agree, choose
from tests.engine.branches import assert_branches_change_no_trial
from tests.engine.toys import scenario

NUMBERS = [0, 1, -1, 2, 3, 7, -5, 60, 127, -128, 200, 40_000]
ARITHMETIC = [operator.add, operator.sub, operator.mul]
COMPARISONS = [operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne]
TEAM = [{"hp": hp, "hurt": False, "marks": mc.Counter()} for hp in (1, 100, -7, 5)]
START = {"x": 2, "y": -3, "flag": False, "total": mc.Counter(), "team": TEAM}
SEEDS = 120
STEPS, ROLLS, SIDES, MOST = 2, 2, 3, 70_000


def number(rng, depth):
    if depth == 0:
        return rng.choice([("constant", rng.choice(NUMBERS)), ("x",), ("y",), ("roll", rng.randrange(ROLLS))])
    a, b = number(rng, depth - 1), number(rng, rng.randrange(depth))
    return rng.choice(
        [
            ("binary", rng.choice(ARITHMETIC), a, b),
            ("binary", rng.choice(ARITHMETIC[:2]), a, flag(rng, depth - 1)),
            (
                "binary",
                rng.choice([operator.floordiv, operator.mod]),
                a,
                ("constant", rng.choice(NUMBERS[1:])),
            ),
            ("binary", operator.floordiv, a, ("where", flag(rng, 0), ("constant", -1), ("constant", 3))),
            (rng.choice(["min", "max"]), a, b),
            ("where", flag(rng, depth - 1), a, b),
            (
                "where",
                flag(rng, depth - 1),
                ("constant", rng.choice(NUMBERS)),
                ("constant", rng.choice(NUMBERS)),
            ),
            ("abs", a),
            ("pick", b, [a, number(rng, 0), number(rng, 0)]),
            ("pick", a, [("constant", rng.choice(NUMBERS)) for _ in range(rng.choice([2, 4, 12]))]),
        ]
    )


def flag(rng, depth):
    if depth == 0:
        return rng.choice([("flag",), ("binary", rng.choice(COMPARISONS), number(rng, 0), number(rng, 0))])
    return rng.choice(
        [
            ("binary", rng.choice(COMPARISONS), number(rng, depth - 1), number(rng, 0)),
            ("binary", rng.choice([operator.and_, operator.or_]), flag(rng, depth - 1), flag(rng, depth - 1)),
            ("not", flag(rng, depth - 1)),
            ("where", flag(rng, 0), flag(rng, depth - 1), flag(rng, 0)),
        ]
    )


def statements(rng, depth):
    def one():
        kind = rng.choice(
            ["set", "set", "flag", "count", "hit", "heal", "mark"] + ["when", "when"] * (depth > 0)
        )
        if kind == "when":
            return kind, flag(rng, 2), statements(rng, depth - 1)
        return kind, (flag if kind == "flag" else number)(rng, 2), rng.choice("xy"), number(rng, 1)

    return [one() for _ in range(rng.randint(1, 4))]


def value(tree, s, rolls, plain):
    kind, *parts = tree
    if kind in ("constant", "roll"):
        found = parts[0] if kind == "constant" else rolls[parts[0]]
        return found if plain else lift(found)
    if not parts:
        return s[kind]
    if kind == "binary":
        return parts[0](*(value(part, s, rolls, plain) for part in parts[1:]))
    if kind == "pick":
        options = [part[1] if part[0] == "constant" else value(part, s, rolls, plain) for part in parts[1]]
        index = value(parts[0], s, rolls, plain) % len(options)
        return options[index] if plain else mc.pick(index, options)
    meanings = {
        "min": (mc.minimum, min),
        "max": (mc.maximum, max),
        "abs": (abs, abs),
        "not": (operator.invert, operator.not_),
        "where": (mc.where, lambda test, yes, no: yes if test else no),
    }
    return meanings[kind][plain](*(value(part, s, rolls, plain) for part in parts))


def on_columns(body, s, rolls, reroll=None):
    for kind, tree, *rest in body:
        found = value(tree, s, rolls, False)
        if kind == "when":
            with mc.when(found):
                inner = [rolls[0], reroll()] if reroll else rolls
                on_columns(rest[0], s, inner, reroll)
            if reroll:  # a roll made in a block may be read after it
                s.total += inner[1] > 1
        elif kind == "heal":
            s.team["xy".index(rest[0])].hp = mc.clamp(found + s.team[2].hp, -300, 300)
        elif kind == "mark":
            with mc.chosen(value(rest[1], s, rolls, False) % 4, s.team) as one, mc.when(one.hp > found):
                one.marks += 1 + one.hurt
        elif kind == "flag":
            s.flag = found
        elif kind == "count":
            s.total += mc.clamp(found, -MOST, MOST)
        elif kind == "set":
            s[rest[0]] = mc.clamp(found, -MOST, MOST)
        else:
            with mc.chosen(value(rest[1], s, rolls, False) % 4, s.team) as one:
                one.hp = mc.clamp(one.hp - found, -300, 300)
                one.hurt |= found > 0


def in_python(body, s, rolls):
    for kind, tree, *rest in body:
        found = value(tree, s, rolls, True)
        if kind == "when":
            in_python(rest[0] if found else [], s, rolls)
        elif kind == "heal":
            s["xy".index(rest[0])] = max(-300, min(found + s[2], 300))
        elif kind == "mark":
            place = value(rest[1], s, rolls, True) % 4
            s["total"] += (place + 1) * (1 + (place in s["hurt"])) * (s[place] > found)
        elif kind == "flag":
            s["flag"] = found
        elif kind == "count":
            s["total"] += max(-MOST, min(found, MOST))
        elif kind == "set":
            s[rest[0]] = max(-MOST, min(found, MOST))
        else:
            place = value(rest[1], s, rolls, True) % 4
            s[place] = max(-300, min(s[place] - found, 300))
            s["hurt"] += [place] * (found > 0)


def by_enumeration(body):
    ends = []
    for faces in product(range(1, SIDES + 1), repeat=STEPS * ROLLS):
        s = {"x": 2, "y": -3, "flag": False, "total": 0, "hurt": [], **dict(enumerate(m["hp"] for m in TEAM))}
        for step in range(STEPS):
            in_python(body, s, faces[step * ROLLS :])
        ends.append((s["x"], s["y"], s["flag"], s[0], s[1], s[2], s[3], s["total"]))
    return ends


def scenario_of(body, steps, *, rolls_in_blocks=False):
    def step(s, dice):
        labels = map(str, count())

        def roll():
            return dice.roll(f"1d{SIDES}", next(labels))

        on_columns(body, s, [roll() for _ in range(ROLLS)], roll if rolls_in_blocks else None)

    return scenario(
        step,
        start=START,
        metrics=lambda s: (
            {"x": s.x, "y": s.y, "flag": s.flag}
            | {f"hp{n}": member.hp for n, member in enumerate(s.team)}
            | {"total": s.total + sum(n * member.marks for n, member in enumerate(s.team, start=1))}
        ),
        steps=steps,
    )


@pytest.mark.parametrize("seed", range(SEEDS))
def test_branches_change_no_trial(seed, monkeypatch):
    rng = random.Random(seed)
    body = [statement for _ in range(2) for statement in statements(rng, 3)]
    assert_branches_change_no_trial(scenario_of(body, 4, rolls_in_blocks=True), seed, monkeypatch)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_machine_code_changes_no_trial(seed, monkeypatch):
    rng = random.Random(seed)
    body = [statement for _ in range(2) for statement in statements(rng, 3)]
    assert_back_ends_agree(scenario_of(body, 4, rolls_in_blocks=True), monkeypatch, fused=seed % 8 == 0)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_engine_agrees_with_plain_python(seed, monkeypatch):
    body = statements(random.Random(seed), 2)
    made, ends = scenario_of(body, STEPS), by_enumeration(body)

    for back_end in BACK_ENDS:
        choose(back_end, monkeypatch)
        sampled = Sampler(made, seed).scores(range(2000))
        assert set(zip(*(column.tolist() for column in sampled.values()), strict=True)) == set(ends)

    exact = mc.run(made, method="exact")
    found = {tuple(row[:7]): row[-1] * len(ends) for row in exact.outcomes.itertuples(index=False)}
    assert found == pytest.approx(dict(Counter(end[:7] for end in ends)))
    assert exact.estimate("total").estimate == pytest.approx(np.mean([end[-1] for end in ends]), abs=1e-9)
