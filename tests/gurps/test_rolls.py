import pytest

import montecarlo as mc
from montecarlo.gurps.rolls import success_roll
from montecarlo.gurps.rules import BaseRules

TARGETS, TOTALS = range(-8, 26), range(3, 19)


class EveryRoll(mc.Scenario):
    """One total, read against every target."""

    rules: BaseRules = BaseRules()

    def start(self, dice):
        return {
            "seen": [
                dict.fromkeys(("succeeded", "failed", "critical", "fumbled", "missed_by"), 0) for _ in TARGETS
            ]
        }

    def step(self, s, dice):
        for target, seen in zip(TARGETS, s.seen, strict=True):
            roll = success_roll(dice, target, f"at {target}", rules=self.rules, who="he", to="try")
            for key in ("succeeded", "failed", "critical", "fumbled", "missed_by"):
                seen[key] = getattr(roll, key)

    def finished(self, s):
        return s.steps >= 1

    def step_limit(self):
        return 1

    def metrics(self, s):
        return {"rolled": s.steps}


def where_it(key, total, **rules):
    """The targets at which this total has that meaning."""
    state = mc.play(EveryRoll(rules=rules), [total] * len(TARGETS)).state
    return {target: state[f"seen.{n}.{key}"] for n, target in enumerate(TARGETS) if state[f"seen.{n}.{key}"]}


@pytest.mark.parametrize("total", TOTALS)
def test_every_total_at_every_target(total):
    state = mc.play(EveryRoll(), [total] * len(TARGETS)).state
    for n, target in enumerate(TARGETS):
        success = total <= 4 or total <= min(target, 16)
        critical = total <= 4 or (total == 5 and target >= 15) or (total == 6 and target >= 16)
        fumble = not success and (total == 18 or (total == 17 and target <= 15) or total - target >= 10)
        got = [state[f"seen.{n}.{key}"] for key in ("succeeded", "failed", "critical", "fumbled")]
        assert got == [success, not success, critical, fumble], target
        assert success or state[f"seen.{n}.missed_by"] == max(1, total - target)


@pytest.mark.parametrize("total", [17, 18])
def test_17_and_18_fail_at_any_skill(total):
    assert list(where_it("failed", total)) == list(TARGETS)


def test_the_critical_ranges_are_rules_data():
    assert min(where_it("succeeded", 17, always_fails=18)) == 17
    assert max(where_it("fumbled", 12, critical_failure_margin=5)) == 7
    assert min(where_it("critical", 5, critical_success_widens_at=[12])) == 12
    assert max(where_it("fumbled", 17, critical_failure_widens_at=13)) == 13
