"""What runs cost by themselves: small ones, slow ones, and how cost grows with the job."""

import multiprocessing
import resource
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import montecarlo as mc
from benchmarks.cases import DUEL, FULL_DUEL, MARCH, SKIRMISH, melee, skirmish, walk
from benchmarks.timing import Work, duration, ratio, seconds_each

RUN_HEADER = ("run", "time")
GROWTH_HEADER = ("job", "grows", "time for each unit, small", "large", "ratio", "peak memory, small", "large")


def _summary(scenario: mc.Scenario, trials: int | None, seed: int) -> object:
    # A fresh copy, so that recording the rules is paid for every time.
    scenario = scenario.replace({})
    if trials is None:
        return mc.run(scenario, method="exact", progress=False).summary()
    return mc.run(scenario, trials=trials, seed=seed, progress=False).summary()


def _sweep(cells: int, seed: int) -> object:
    return mc.sweep(
        MARCH, over={"character.st": range(10, 10 + cells)}, trials=20_000, seed=seed, progress=False
    )


def runs(rounds: int) -> Iterator[tuple[str, ...]]:
    jobs = {
        "the march, 1,000 trials": (MARCH, 1000),
        "the march, exact": (MARCH, None),
        "the duel, 1,000 trials": (DUEL, 1000),
        "the duel, exact": (DUEL, None),
        "a full-wounds duel, 100,000 trials": (FULL_DUEL, 100_000),
        "8 against 8, 1,000 trials": (melee(8), 1000),
        "8 against 8, 100,000 trials": (melee(8), 100_000),
        "the default skirmish, 1,000 trials": (SKIRMISH, 1000),
        "the default skirmish, 100,000 trials": (SKIRMISH, 100_000),
    }
    times = seconds_each([Work(partial(_summary, *job)) for job in jobs.values()], rounds)
    return ((name, duration(each)) for name, each in zip(jobs, times, strict=True))


def _fighter_turns(a_side: int, trials: int) -> Work:
    fight = melee(a_side)
    seconds = mc.run(fight, trials=2000, seed=1, progress=False).estimate("seconds").estimate
    return Work(partial(_summary, fight, trials), trials * seconds * 2 * a_side)


def _figure_rounds(a_side: int, trials: int) -> Work:
    battle = skirmish(a_side)
    rounds = mc.run(battle, trials=2000, seed=1, progress=False).estimate("rounds").estimate
    return Work(partial(_summary, battle, trials), trials * rounds * 2 * a_side)


def _peak_after(do: Callable[[int], object]) -> float:
    do(1)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1 << (20 if sys.platform == "darwin" else 10)
    )


def _peak_mebibytes(work: Work) -> str:
    # A child inherits its parent's peak on Linux, so it is forked from a small server and not from here.
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return f"{pool.submit(_peak_after, work.do).result():.0f} MiB"


def growth(rounds: int) -> Iterator[tuple[str, ...]]:
    jobs = {
        ("marches", "10^7 to 10^8 trials"): [Work(partial(_summary, MARCH, n), n) for n in (10**7, 10**8)],
        ("hexes marched", "40 to 400 hexes"): [
            Work(partial(_summary, walk(n), 10**6), n * 10**6) for n in (40, 400)
        ],
        ("sweep cells", "20 to 200 cells"): [Work(partial(_sweep, n), n) for n in (20, 200)],
        ("fighter-turns", "1 to 10 a side"): [_fighter_turns(n, 100_000) for n in (1, 10)],
        ("fighter-turns", "2 to 20 a side"): [_fighter_turns(n, 100_000) for n in (2, 20)],
        ("figure-rounds", "1 to 10 a side in a skirmish"): [_figure_rounds(n, 100_000) for n in (1, 10)],
        ("figure-rounds", "the same, a million trials"): [_figure_rounds(n, 10**6) for n in (1, 10)],
    }
    for names, works in jobs.items():
        small, large = seconds_each(works, min(rounds, 5), warm_up=False)
        yield *names, duration(small), duration(large), ratio(large, small)[1], *map(_peak_mebibytes, works)
