"""Best values from a separate scalar solver."""


def duel(hp, max_seconds):
    fighter = {
        "dx": 12,
        "ht": 12,
        "hp": hp,
        "dr": 2,
        "weapon": {"skill": 13, "damage": "1d+1 cut"},
        "tactics": {"defence": "dodge", "retreat": False, "when_down": "stand"},
    }
    terms = {"ground": "old ice", "first": "a", "max_seconds": max_seconds, "rules.wounds": "simple"}
    return {**terms, "a": fighter, "b": fighter}


LEAD = {"a_wins": 1, "b_wins": -1}
# The scenario, its overrides, the arguments of best_tactics, and the value.
CASES = {
    "Joe has six minutes": (
        "gurps.march",
        {"deadline": 360},
        {"choose": ["pace"], "maximize": "in_time"},
        0.848111347445,
    ),
    "Joe has five minutes": (
        "gurps.march",
        {"deadline": 300},
        {"choose": ["pace"], "maximize": "in_time"},
        0.557903058507,
    ),
    "a collapse costs an hour": (
        "gurps.march",
        {},
        {"choose": ["pace"], "minimize": {"seconds": 1, "collapsed": 3600}},
        358.341391597,
    ),
    "when to get up on old ice": (
        "gurps.fight",
        duel(10, 60),
        {"choose": ["a.tactics.when_down"], "maximize": "a_wins"},
        0.744271328665,
    ),
    "both know when to get up": (
        "gurps.fight",
        duel(10, 60),
        {"choose": ["a.tactics.when_down"], "against": ["b.tactics.when_down"], "maximize": LEAD},
        0.0525820934393,
    ),
    "every manoeuvre, both sides": (
        "gurps.fight",
        duel(6, 30),
        {
            "choose": ["a.tactics.when_down", "a.tactics.manoeuvre"],
            "against": ["b.tactics.when_down", "b.tactics.manoeuvre"],
            "maximize": LEAD,
        },
        0.153810531208,
    ),
}
# No tactic that keeps Joe's chance of collapse to 1% takes fewer seconds.
JOES_BOUND = 340.97518027
