"""Ranges lent by a like program spare a draft, and change nothing else."""

import pytest

import montecarlo as mc
from montecarlo.engine.program.program import Program


@pytest.mark.parametrize(
    ("name", "change", "records"),
    [
        ("gurps.fight", {"a.weapon.skill": 15}, 1),
        ("gurps.fight", {"a.hp": 11}, 1),
        ("gurps.fight", {"a.weapon.damage": "1d+3 cut"}, 2),
        ("gurps.fight", {"ground": "firm"}, 3),
        ("gurps.march", {"character.ht": 12}, 1),
    ],
)
def test_a_program_is_the_same_with_lent_ranges(name, change, records, monkeypatch):
    base = mc.load(name)
    like, variant = Program(base), base.replace(change)
    own, calls, step = Program(variant), [], type(base).step
    monkeypatch.setattr(type(base), "step", lambda *args: calls.append(1) or step(*args))
    lent = Program(variant, like=like)
    assert len(calls) == records
    assert lent.spans == own.spans
    assert [each.shape() for each in lent.traces] == [each.shape() for each in own.traces]
