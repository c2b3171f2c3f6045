"""A change that no rule reads is idle. Each way of reading a value unseen must be seen."""

from functools import cache, cached_property

import pytest
from pydantic import PrivateAttr

import montecarlo as mc
from montecarlo.engine.program.equivalence import Equivalence


class Gear(mc.Params):
    weight: int = 4
    colour: int = 1


class Pack:
    def __init__(self, gear):
        self.gear, self.is_heavy = gear, gear.weight > 10

    @cache  # noqa: B019 - a user may
    def remembered(self):
        return self.gear.weight


SHARED = Gear()


@cache
def weight_of(gear):
    return gear.weight


def porter(bonus):
    class Porter(mc.Scenario):
        mine: Gear = SHARED
        yours: Gear = SHARED
        spare: tuple[Gear, ...] = (Gear(),)
        unused: int = 0
        _kept: int = PrivateAttr(0)

        def model_post_init(self, _):
            self._kept = self.spare[0].weight

        @cached_property
        def pack(self):
            return Pack(self.mine)

        @cached_property
        def other_pack(self):
            return self.pack if self.mine.weight == 4 else Pack(self.mine)

        def start(self, dice):
            return {"x": 0}

        def step(self, s, dice):
            s.x = dice.roll("1d", "die") + int(bonus(self))

        def finished(self, s):
            return s.steps >= 1

        def metrics(self, s):
            return {"x": s.x}

    return Porter()


@pytest.mark.parametrize(
    ("bonus", "key"),
    [
        (lambda me: me.mine.weight, "mine.weight"),
        (lambda me: me.spare[0].colour, "spare.1.colour"),
        (lambda me: me.pack.gear.weight, "mine.weight"),
        (lambda me: me.pack.is_heavy, "mine.weight"),
        (lambda me: me.pack.remembered(), "mine.weight"),
        (lambda me: me.pack is me.other_pack and me.pack.gear.colour, "mine.weight"),
        (lambda me: weight_of(me.mine), "mine.weight"),
        (lambda me: me.model_dump()["mine"]["weight"], "mine.weight"),
        (lambda me: len(me.mine.model_dump_json()), "mine.weight"),
        (lambda me: dict(me.mine)["weight"], "mine.weight"),
        (lambda me: vars(me.mine)["weight"], "mine.weight"),
        (lambda me: len(repr(me.mine)), "mine.weight"),
        (lambda me: me.mine.model_copy(update={"colour": 2}).weight, "mine.weight"),
        (lambda me: me.mine.replace({"colour": 2}).weight, "mine.weight"),
        (lambda me: me.mine == me.yours, "mine.weight"),
        (lambda me: me.mine in [me.yours], "mine.weight"),
        (lambda me: me._kept, "spare.1.weight"),
    ],
)
def test_a_value_counts_however_it_is_read(bonus, key):
    base = porter(bonus)
    variant, equivalence = base.replace({key: 11}), Equivalence(base)
    assert bonus(variant) != bonus(base)
    assert not equivalence.is_unread(variant)
    assert not equivalence.holds_for(variant)


@pytest.mark.parametrize("change", [{"unused": 1}, {"mine.weight": 10}, {"yours.colour": 2}])
def test_what_is_unread_or_absorbed_is_idle_without_a_record(change):
    calls = []
    base = porter(lambda me: calls.append(1) or me.pack.is_heavy + me.mine.colour)
    equivalence = Equivalence(base, expected=True)
    assert equivalence.can_prove
    calls.clear()
    assert equivalence.holds_for(base.replace(change))
    assert not calls


def test_the_classes_are_left_as_they_were():
    before = dict(vars(Gear)), dict(vars(Pack))
    assert Equivalence(porter(lambda me: me.pack.is_heavy)).can_prove
    assert (dict(vars(Gear)), dict(vars(Pack))) == before
