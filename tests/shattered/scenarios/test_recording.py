from montecarlo.engine.program.program import Program
from montecarlo.shattered import Skirmish


def test_a_figure_measures_the_way_to_each_foe_once_an_action():
    calls = {"gap": 0, "act": 0, "declare": 0}

    class Counted(Skirmish):
        def gap(self, *args):
            calls["gap"] += 1
            return super().gap(*args)

        def act(self, *args):
            calls["act"] += 1
            super().act(*args)

        def declare(self, *args):
            calls["declare"] += 1
            super().declare(*args)

    Program(Counted(a=[{}] * 2, b=[{}] * 2))
    assert 0 < calls["gap"] <= 2 * (calls["act"] + calls["declare"])
