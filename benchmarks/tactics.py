"""What best tactics cost, beside their ceilings."""

import multiprocessing
import resource
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from time import process_time

import montecarlo as mc
from benchmarks.cases import DUEL, MARCH
from benchmarks.timing import Work, duration, ratio, seconds_each
from tests.tactics.games import Pig

HEADER = ("best tactics for", "time", "beside", "ceiling")
_CHOICES = ["a.tactics.when_down", "a.tactics.manoeuvre"]
_SOLVED = {
    "Joe's pace, with 1% collapse": (MARCH, {"choose": "pace"}, 5),
    "the duel, both choosing": (
        DUEL,
        {"choose": _CHOICES, "against": [f"b{key[1:]}" for key in _CHOICES]},
        20,
    ),
}
_PIG_BOTH, _PIG_REPLY = 0.530592725274, 0.58737


def _verdict(ceiling: str, is_met: bool) -> str:
    return f"{ceiling}, {'met' if is_met else 'MISSED'}"


def _pig(choose: str | None) -> tuple[float, float, float]:
    """Its value, CPU seconds and peak MiB."""
    start = process_time()
    value = float(mc.best_tactics(Pig(), choose, method="exact").value)
    return value, process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def rows(rounds: int) -> Iterator[tuple[str, ...]]:
    for name, (scenario, arguments, ceiling) in _SOLVED.items():
        works = [
            Work(lambda _, s=scenario, a=arguments: mc.best_tactics(s.replace({}), method="exact", **a)),
            Work(lambda _, s=scenario: mc.run(s.replace({}), method="exact").summary()),
        ]
        solving, running = seconds_each(works, rounds)
        median, shown = ratio(solving, running)
        yield name, duration(solving), f"{shown} its exact run", _verdict(f"{ceiling}×", median <= ceiling)
    for ground in ("old ice", "new ice"):
        fight = mc.load("gurps.fight", {"ground": ground})
        search = Work(lambda seed, f=fight: mc.best_tactics(f.replace({}), seed=seed, progress=False))
        (times,) = seconds_each([search], min(rounds, 3), warm_up=False)
        yield (
            f"the default fight on {ground}, by search",
            duration(times),
            "",
            _verdict("30 s", max(times) <= 30),
        )
    games = {
        "both choosing": (None, _PIG_BOTH, 1e-9),
        "against hold-at-20": ("first_holds", _PIG_REPLY, 1e-5),
    }
    for name, (choose, truth, tolerance) in games.items():
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            value, seconds, peak = pool.submit(_pig, choose).result()
        if abs(value - truth) > tolerance:
            raise SystemExit(f"Pig, {name}, gives {value}, where {truth} is right.")
        verdict = _verdict("60 s and 2 GiB", seconds <= 60 and peak <= 2048)
        yield f"Pig to 100, {name}", duration([seconds]), f"{peak:,.0f} MiB", verdict
