"""What chaining costs: a journey beside its scenes apart, and as its scenes grow in number.

`python -m benchmarks.journeys A.gcs B.gcs ...` sends those sheets in place of the typed party.
"""

import sys
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import montecarlo as mc
from benchmarks.timing import Work, duration, ratio, seconds_each

HEADER = ("journey", "time", "beside", "its time", "ratio")
PARTY = (
    {"name": "Knight", "st": 13, "dr": 4, "load": 60, "shield": {"db": 2, "skill": 13}},
    {"name": "Thief", "st": 9, "dx": 15, "traits": ["Perfect Balance"]},
    {"name": "Cleric", "dx": 11, "traits": ["High Pain Threshold"]},
    {"name": "Scout", "weapon": {"skill": 15, "damage": "1d+1 imp", "ranged": True, "every": 2}},
)
MARCH = {"pace": 2, "route": [{"hexes": 10, "ground": "medium snow"}], "when_one_collapses": "leave him"}
CROSSING = {"yards": 100, "ground": "old ice"}
FIGHT = {"ground": "old ice", "b": {"name": "Orc", "count": 5}}


def _summaries(scenarios: Sequence[mc.Scenario], trials: int | None, seed: int) -> None:
    options: dict[str, Any] = {"trials": trials, "seed": seed} if trials else {"method": "exact"}
    for scenario in scenarios:
        # A fresh copy, so that recording the rules is paid for every time.
        mc.run(scenario.replace({}), progress=False, **options).summary()


def _beside_its_scenes(party: Sequence[Any], rounds: int) -> Iterator[tuple[str, ...]]:
    scenes = [{"march": MARCH}, {"crossing": CROSSING}, {"fight": FIGHT}]
    journey = mc.load("gurps.journey", {"party": list(party), "scenes": scenes})
    apart = list(journey.sequence().values())  # type: ignore[attr-defined]
    for trials in (1000, 100_000):
        works = [Work(partial(_summaries, each, trials)) for each in ([journey], apart)]
        whole, parts = seconds_each(works, rounds)
        name = f"four through a march, a crossing and five foes, {trials:,} trials"
        yield name, duration(whole), "its scenes apart", duration(parts), ratio(whole, parts)[1]


def _by_length(rounds: int) -> Iterator[tuple[str, ...]]:
    day = [{"march": MARCH}, {"crossing": {"yards": 10, "max_seconds": 60}}, {"rest": 100}]
    for name, trials in (("100,000 trials", 100_000), ("exact", None)):
        works = []
        for days in (10, 2):
            journey = mc.load("gurps.journey", {"rules.wounds": "simple", "scenes": day * days})
            works.append(Work(partial(_summaries, [journey], trials), days * len(day)))
        long, short = seconds_each(works, rounds)
        yield (
            f"a scene among 30, {name}",
            duration(long),
            "one among 6",
            duration(short),
            ratio(long, short)[1],
        )


def rows(rounds: int, party: Sequence[Any] = PARTY) -> Iterator[tuple[str, ...]]:
    yield from _beside_its_scenes(party, rounds)
    yield from _by_length(rounds)


if __name__ == "__main__":
    for row in rows(3, sys.argv[1:] or PARTY):
        print(" | ".join(row), flush=True)
