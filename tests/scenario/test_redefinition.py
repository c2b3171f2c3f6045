import sys

import pytest

import montecarlo as mc
from montecarlo.errors import InputWarning
from tests.report.studies import PLUGIN

FUNCTION = 'def Volley(dice, needs=4):\n    return dice.roll("1d6", "shot") >= needs'


@pytest.fixture
def cell(monkeypatch):
    """Runs code as a notebook does, and returns the names that it has made."""
    main = type(sys)("__main__")
    monkeypatch.setitem(sys.modules, "__main__", main)
    return lambda code: exec(code, vars(main)) or main


@pytest.mark.parametrize("rule", [PLUGIN, FUNCTION], ids=["class", "function"])
def test_a_scenario_made_before_its_cell_was_run_again_warns(cell, rule):
    old = mc.load(cell(rule).Volley)
    mc.run(cell(rule).Volley if rule == FUNCTION else cell(rule).Volley(), trials=10)
    for verb in (mc.run, lambda scenario, **options: mc.compare(scenario, {"needs": 2}, **options)):
        with pytest.warns(InputWarning, match="Volley has been defined again"):
            verb(old, trials=10)


def test_a_subclass_of_an_old_class_warns_but_a_class_that_adds_to_itself_does_not(cell):
    cell(PLUGIN)
    mc.run(cell("class Volley(Volley): pass").Volley(), trials=10)
    cell("class Mine(Volley): pass")
    with pytest.warns(InputWarning, match="this Mine still plays by the old"):
        mc.run(cell(PLUGIN).Mine(), trials=10)
