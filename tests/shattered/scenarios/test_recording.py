from montecarlo.engine.program.program import Program
from montecarlo.shattered import Skirmish


def test_a_figure_looks_at_each_foe_once_an_action():
    calls = {"is_open_to": 0, "act": 0, "declare": 0}

    class Counted(Skirmish):
        def is_open_to(self, *args):
            calls["is_open_to"] += 1
            return super().is_open_to(*args)

        def act(self, *args):
            calls["act"] += 1
            super().act(*args)

        def declare(self, *args):
            calls["declare"] += 1
            super().declare(*args)

    Program(Counted(a=[{}] * 2, b=[{}] * 2))
    assert 0 < calls["is_open_to"] <= 2 * (calls["act"] + calls["declare"])
