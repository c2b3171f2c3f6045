"""The package beside what a user would otherwise write. Each pair first agrees on the answer.

Each timed run gets a fresh copy of its scenario, so that it pays for recording the rules.
"""

import math
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from time import perf_counter, process_time

import numpy as np

import montecarlo as mc
from benchmarks import obvious_numpy, plain_loops
from benchmarks.cases import DUEL, MARCH
from benchmarks.timing import Work, duration, ratio, seconds_each, verdict

HEADER = ("work", "ours", "beside", "theirs", "ratio", "floor")
Row = tuple[str, ...]


def _row(work: str, ours: list[float], beside: str, theirs: list[float], floor: float | None) -> Row:
    median, shown = ratio(theirs, ours)
    return work, duration(ours), beside, duration(theirs), shown, verdict(median, floor)


def _agree(name: str, found: float, truth: float, tolerance: float) -> None:
    if abs(found - truth) > tolerance:
        raise SystemExit(f"{name} gives {found}, where {truth} ± {tolerance:.2g} is right.")


def dice(rounds: int) -> Iterator[Row]:
    import d20

    rolls, few, three = 1 << 20, 5000, mc.Dice("3d")
    works = {
        "ours": Work(lambda seed: three.roll(rolls, seed=seed), rolls),
        "the obvious numpy": Work(lambda seed: obvious_numpy.roll_many(rolls, seed), rolls),
        "the d20 package": Work(lambda _: [d20.roll("3d6").total for _ in range(few)], few),
    }
    for name, work in works.items():
        totals = np.asarray(work.do(1))
        _agree(name, totals.mean(), 10.5, 5 * math.sqrt(8.75 / len(totals)))
    ours, *others = seconds_each(list(works.values()), rounds)
    for name, theirs, floor in zip(list(works)[1:], others, (12, None), strict=True):
        yield _row("a 3d roll", ours, name, theirs, floor)


def sampled(rounds: int) -> Iterator[Row]:
    randint, scaled, numba = plain_loops.with_randint(), plain_loops.with_random(), plain_loops.in_numba()
    for place, (name, scenario, trials, floor) in enumerate(
        (("march", MARCH, 1 << 22, 12), ("duel", DUEL, 1 << 21, 24))
    ):
        baselines = {
            "the obvious numpy": (getattr(obvious_numpy, name), 1 << (18, 16)[place], floor),
            "Python with `randint`": (randint[place], 20_000, 100),
            "Python with `random()`": (scaled[place], 20_000, 100),
            "a numba loop": (numba[place], trials, 2.5),
        }
        truth, ours = mc.run(scenario, method="exact"), mc.run(scenario, trials=trials, seed=1).summary()
        # The width of a 95% interval is 3.92 standard errors; five are allowed.
        allowed = (ours.ci_high - ours.ci_low) * 5 / 3.92
        for metric in ours.index:
            _agree(f"Our {metric}", ours.estimate[metric], truth.estimate(metric).estimate, allowed[metric])
        for beside, (baseline, count, _) in baselines.items():
            for metric, found in baseline(count, 1).items():
                tolerance = allowed[metric] * math.sqrt(trials / count)
                _agree(f"{beside}: {metric}", found, truth.estimate(metric).estimate, tolerance)
        works = [
            Work(
                lambda seed, s=scenario, n=trials: mc.run(
                    s.replace({}), trials=n, seed=seed, progress=False
                ).summary(),
                trials,
            )
        ]
        works += [
            Work(lambda seed, f=baseline, n=count: f(n, seed), count)
            for baseline, count, _ in baselines.values()
        ]
        our_times, *others = seconds_each(works, rounds)
        for (beside, (_, _, least)), theirs in zip(baselines.items(), others, strict=True):
            yield _row(f"a {name}, sampled", our_times, beside, theirs, least)


def _icepool_duel() -> tuple[dict[str, float], float]:
    from benchmarks.icepool_duel import duel

    start = process_time()
    return duel(), process_time() - start


def exact(rounds: int) -> Iterator[Row]:
    work = Work(lambda _: mc.run(DUEL.replace({}), method="exact").summary())
    # icepool's one run lasts through the machine's fast and slow spells, so ours are spread over as many.
    rounds *= 10
    (before,) = seconds_each([work], rounds)
    # In a process of its own, or its caches would slow every later garbage collection here.
    with ProcessPoolExecutor(1) as pool:
        answers, theirs = pool.submit(_icepool_duel).result()
    (after,) = seconds_each([work], rounds)
    for metric, found in answers.items():
        _agree(f"icepool: {metric}", found, mc.run(DUEL, method="exact").estimate(metric).estimate, 1e-9)
    row = _row("the duel, exact", before + after, "icepool, run once", [theirs] * 2 * rounds, 200)
    yield (*row[:3], duration([theirs]), *row[4:])


def workers(rounds: int) -> Iterator[Row]:
    grid = {"a.dx": range(8, 16), "ground": ["firm", "old ice", "new ice"]}
    jobs = {
        "17 million duels": lambda n: mc.run(
            DUEL, trials=1 << 24, seed=1, workers=n, progress=False
        ).summary(),
        "a sweep of 24 cells": lambda n: (
            mc.sweep(DUEL, over=grid, trials=200_000, seed=1, workers=n, progress=False).table
        ),
    }
    for name, job in jobs.items():
        if not job(1).equals(job(2)):
            raise SystemExit(f"{name}: two workers give other numbers than one.")
        two, one = seconds_each(
            [Work(lambda _, n=n, job=job: job(n)) for n in (2, 1)], rounds, warm_up=False, clock=perf_counter
        )
        yield _row(f"{name}, two workers", two, "one worker", one, 1.5)


def start_up(rounds: int) -> Iterator[Row]:
    commands = (
        [str(Path(sys.executable).with_name("montecarlo")), "--help"],
        [sys.executable, "-c", "import pandas"],
    )
    works = [
        Work(lambda _, command=command: subprocess.run(command, check=True, capture_output=True))
        for command in commands
    ]
    ours, theirs = seconds_each(works, rounds, clock=perf_counter)
    yield _row("`montecarlo --help`", ours, "importing pandas", theirs, 1)
