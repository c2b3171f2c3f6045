"""Reference figures for the march, the retreat and the fight, worked out apart from this code."""

import math

import pytest

import montecarlo as mc
from montecarlo.gurps import Fight, March, Retreat
from tests.gurps.scripted import exact

SWORDSMAN = {
    "dx": 12, "ht": 12, "hp": 10, "dr": 2, "weapon": {"skill": 13, "damage": "1d+1 cut"},
    "tactics": {"defence": "dodge", "retreat": False, "when_down": "stand"},
}  # fmt: skip
DUEL = Fight(
    a=SWORDSMAN, b=SWORDSMAN, ground="old ice", first="a", max_seconds=60, rules={"wounds": "simple"}
)
IN_SNOW = DUEL.replace(
    {
        "ground": "deep snow",
        "a.tactics.retreat": True,
        "a.footwear": "snowshoes",
        "b.tactics.defence": "best",
        "b.tactics.retreat": True,
    }
)
STUNNING = DUEL.replace(
    {
        "ground": "firm",
        "rules.wounds": "full",
        "a": {"dx": 10, "ht": 16, "hp": 40, "dr": 0, "weapon": {"skill": 12, "damage": "1d+5 cr"}},
        "b": {"dx": 14, "ht": 11, "hp": 10, "dr": 0, "weapon": {"skill": 22, "damage": "2d+2 cr"}},
        "a.tactics.defence": "parry",
        "b.tactics.defence": "parry",
    }
)
METRICS = {
    March: ("fatigue", "injury", "seconds", "slowed", "collapsed", "arrived"),
    Retreat: ("stuck", "fell", "defended"),
    Fight: ("a_wins", "b_wins", "draw", "unfinished", "seconds", "a_falls", "b_falls"),
}
CASES = {
    "Joe runs": (
        March(),
        (5.9482600351, 0.183588272688, 342.605263385, 0.390727749293, 0.0999374824274, 0.900062517573),
    ),
    "Joe trots": (
        March().replace({"pace": 3}),
        (2.59496578794, 0.157417430002, 533.496452428, 0.00861624323075, 0.00112868400781, 0.998871315992),
    ),
    "Joe walks": (
        March().replace({"pace": 1, "route": [{"hexes": 17, "road": True}]}),
        (0.787038646281, 0.157407421867, 1699.99996537, 5.87043376331e-06, 3.76782518758e-07, 0.999999623217),
    ),
    "Joe runs off the road": (
        March().replace({"route": [{"hexes": 16, "terrain": "clear"}]}),
        (7.61628723145, 0.176302945172, 364.651489258, 0.772750854492, 0.401809692383, 0.598190307617),
    ),
    "a woodsman over hills": (
        March().replace(
            {
                "pace": 4,
                "route": [
                    {"hexes": 4, "terrain": "grass"},
                    {"hexes": 2, "terrain": "clear", "slope": 2},
                    {"hexes": 3, "terrain": "forest", "slope": -3},
                ],
                "environment": "woodlands",
                "character.skills": {"Hiking": 11, "Survival (Woodlands)": 12},
            }
        ),
        (6.13629175637, 0.0822100481426, 234.536749642, 0.414103521034, 0.110780809151, 0.889219190849),
    ),
    "snowshoes, DX 10": (
        Retreat(),
        (0.337962962963, 0.162037037037, 0.501393175583),
    ),
    "skis, DX 12": (
        Retreat().replace({"character.dx": 12, "character.footwear": "skis"}),
        (0.337962962963, 0.162037037037, 0.501393175583),
    ),
    "skis on ice": (
        Retreat().replace({"character.dx": 14, "character.footwear": "skis", "ground": "old ice"}),
        (0.337962962963, 0.379286694102, 0.501393175583),
    ),
    "duel on old ice": (
        DUEL,
        (
            0.521952800334,
            0.47430581875,
            0.00222510591788,
            0.00151627499756,
            14.5182219659,
            2.33729593748,
            2.33352801687,
        ),
    ),
    "duel on firm ground": (
        DUEL.replace({"ground": "firm"}),
        (0.547816934828, 0.452183065172, 0.0, 7.75028574275e-22, 4.60655508083, 0.0, 0.0),
    ),
    "standing up against fighting prone": (
        DUEL.replace({"ground": "new ice", "b.tactics.when_down": "fight"}),
        (
            0.154924992768,
            0.606564299042,
            0.000312970836416,
            0.238197737354,
            33.820868555,
            2.50830450302,
            0.99654925006,
        ),
    ),
    "snowshoes against boots": (
        IN_SNOW,
        (0.884310165678, 0.115689833308, 0.0, 1.01422701701e-09, 7.56638452138, 0.105150182367, 0.0),
    ),
    "snowshoes against boots, a turn to rise from the knees": (
        IN_SNOW.replace({"rules.kneeling_stands_as_step": False}),
        (0.880800048096, 0.119199950281, 0.0, 1.62272828341e-09, 7.64934131837, 0.10645143813, 0.0),
    ),
}
# From a million trials: the means, and their standard errors.
BRIEF_STUN = {"rules.stun_outlasts_recovery": False}
ICE_ERRORS = (0.0005, 0.0005, 0.0, 5e-05, 0.01089, 0.00152, 0.00154)
STUN_ERRORS = (0.00049, 0.00049, 0.0, 0.0, 0.0087, 0.0, 0.0)
FULL_WOUNDS = {
    "duel on old ice": (
        DUEL.replace({"rules.wounds": "full"}),
        (0.53606, 0.46106, 0.0, 0.00289, 17.94272, 2.57492, 2.55669),
        ICE_ERRORS,
    ),
    "duel on old ice, a brief stun": (
        DUEL.replace({"rules.wounds": "full", **BRIEF_STUN}),
        (0.53604, 0.46107, 0.0, 0.00289, 17.94516, 2.57513, 2.55699),
        ICE_ERRORS,
    ),
    "stunning blows": (STUNNING, (0.61721, 0.38279, 0.0, 0.0, 15.21842, 0.0, 0.0), STUN_ERRORS),
    "stunning blows, a brief stun": (
        STUNNING.replace(BRIEF_STUN),
        (0.60305, 0.39694, 0.0, 0.0, 15.55806, 0.0, 0.0),
        STUN_ERRORS,
    ),
}


def expected(name):
    scenario, values = CASES[name]
    return scenario, dict(zip(METRICS[type(scenario)], values, strict=True))


def sampled(scenario):
    """Each mean with its standard error."""
    summary = mc.run(scenario, trials=40_000, seed=1).summary()
    return {row.Index: (row.estimate, (row.ci_high - row.ci_low) / 3.92) for row in summary.itertuples()}


@pytest.mark.parametrize("name", CASES)
def test_exact(name):
    scenario, want = expected(name)
    got = exact(scenario)
    assert {metric: got[metric] for metric in want} == pytest.approx(want, rel=1e-9, abs=1e-9)


@pytest.mark.parametrize("name", CASES)
def test_sampled(name):
    scenario, want = expected(name)
    got = sampled(scenario)
    for metric, value in want.items():
        mean, error = got[metric]
        assert mean == pytest.approx(value, abs=4 * error + 1e-9), metric


@pytest.mark.parametrize("name", FULL_WOUNDS)
def test_full_wounds(name):
    fight, values, errors = FULL_WOUNDS[name]
    got = sampled(fight)
    for metric, value, its_error in zip(METRICS[Fight], values, errors, strict=True):
        mean, error = got[metric]
        assert mean == pytest.approx(value, abs=4 * math.hypot(error, its_error)), metric
