import montecarlo as mc
from montecarlo.engine.program.monotonicity import FALLS, RISES, monotonic_metrics
from montecarlo.engine.program.program import program_of


class Stumbling(mc.Scenario):
    """He falls on 1 to 3, and the walk is always cut off."""

    def start(self, dice):
        return {"fell": False, "down": False, "yards": 0, "falls": mc.Counter()}

    def step(self, s, dice):
        s.down = dice.roll("1d6", "footing") <= 3
        with mc.when(s.down):
            s.fell = True
            s.falls += 1
        s.yards += mc.where(s.down, 0, 2)

    def finished(self, s):
        return s.yards > 1000

    def step_limit(self):
        return 2

    def metrics(self, s):
        return {
            "fell": s.fell,
            "down": s.down,
            "clean": ~s.fell,
            "far": s.yards >= 4,
            "twice": s.falls >= 2,
            "mixed": s.fell & (s.yards < 2),
        }


def test_only_what_cannot_be_undone_is_monotonic():
    found = monotonic_metrics(program_of(Stumbling()))
    assert found == {"fell": RISES, "clean": FALLS, "far": RISES, "twice": RISES}


def test_the_cut_off_moves_such_a_chance_one_way():
    result = mc.run(Stumbling(), method="exact")
    assert "could be 75% to 100%" in repr(result.chance("fell"))
    assert "could be 0% to 25%" in repr(result.chance("clean"))
    assert "could be 0% to 100%" in repr(result.chance("down"))
