"""A verb and a report's question of the same kind say the same."""

import pytest

import montecarlo as mc
from montecarlo.errors import MaskedOverrideWarning, UnknownNameError
from montecarlo.gurps import March
from montecarlo.report.loader import read_study
from tests.report.studies import built, written

PACES = {"pace": [3, 4, 5]}
VERBS = {
    'kind = "compare"\nvariant.pace = 3': lambda **run: mc.compare(March(), {"pace": 3}, **run),
    'kind = "sweep"\nover.pace = [3, 4, 5]': lambda **run: mc.sweep(March(), PACES, **run),
    'kind = "sensitivity"\nonly = "pace"': lambda **run: mc.sensitivity(March(), only="pace", **run),
    'kind = "tune"\nover.pace = [3, 4, 5]\ntarget = "2%"': lambda **run: mc.tune(
        March(), PACES, target=0.02, **run
    ),
}


@pytest.mark.parametrize("method", ["exact", "sample"])
@pytest.mark.parametrize("question", VERBS)
def test_a_verb_and_a_report_give_the_same_sentence(tmp_path, no_drawing, question, method):
    run = {"method": method, "trials": 2000, "seed": 1}
    study = f'scenario = "gurps.march"\n[[question]]\n{question}\nmetric = "collapsed"'
    sentence = VERBS[question](metric="collapsed", **run).finding()
    assert "chance that the character collapses" in sentence
    assert sentence in built(tmp_path, study, **run)[1].replace("\\", "")


def test_the_known_odds_of_joes_march_in_words():
    assert mc.compare(March(), {"pace": 3}, method="exact").finding("collapsed") == (
        "The chance that the character collapses drops from 9.99% to 0.11%, by 9.88 percentage points."
    )


@pytest.mark.parametrize(
    ("scenario", "key", "right", "wrong"),
    [
        ("gurps.fight", "ground", "old ice", "deap snow"),
        ("gurps.crossing", "ground", "old ice", "deap snow"),
        ("gurps.retreat", "ground", "old ice", "deap snow"),
        ("gurps.march", "route.1.terrain", "forest", "forrest"),
        ("gurps.march", "when_one_collapses", "halt", "hallt"),
        ("adnd.melee", "a.race", "elf", "ellf"),
        ("adnd.tunnel", "character.race", "elf", "ellf"),
        ("shattered.crossing", "route.1.terrain", "rough", "rouhg"),
        ("shattered.skirmish", "ground", "rough", "rouhg"),
    ],
)
def test_a_misspelt_name_marks_a_sweeps_row_and_stops_a_study_with_one_message(
    tmp_path, scenario, key, right, wrong
):
    base = mc.load(scenario)
    with pytest.raises(UnknownNameError):
        base.replace({key: wrong})
    table = mc.sweep(base, {key: [right, wrong]}, trials=10, seed=1).table
    assert table[table[key] == right].estimate.notna().all()
    (reason,) = set(table[table[key] == wrong].reason)
    assert "Did you mean" in reason
    study = f'scenario = "{scenario}"\n[[question]]\nkind = "sweep"\nover."{key}" = ["{right}", "{wrong}"]'
    path = written(tmp_path, study)
    with pytest.raises(mc.InputError) as raised:
        read_study(path)
    assert str(raised.value) == f"{path}: question 1: {reason}"


def test_a_sweep_warns_of_a_varied_key_only_if_it_never_matters():
    base = mc.load("gurps.crossing", {"character.basic_move": 5})
    over = {"character.dx": [12, 13, 14]}
    mc.sweep(base, {**over, "ground": ["firm", "old ice"]}, trials=10)  # a warning would fail the test
    with pytest.warns(MaskedOverrideWarning) as raised:
        mc.sweep(base, {**over, "ground": ["firm"]}, trials=10)
    assert [each.message.key for each in raised] == ["character.dx"]
