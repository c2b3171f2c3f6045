"""Times the dice questions beside icepool. Each time is the first ask, in a fresh process."""

import gc
import multiprocessing
from collections.abc import Iterator
from statistics import median
from time import process_time

import montecarlo as mc
from benchmarks.questions import QUESTIONS, solved
from benchmarks.timing import duration

HEADER = ("Question", "Ours", "icepool", "Within its limit")
# A single roll may take this long, or twice icepool's time if that is more.
_ALLOWED = 0.05


def _timed(ours: bool) -> dict[str, float]:
    """Both keep what they have worked out, so asking twice in one process would time their caches."""
    import scipy.sparse  # noqa: F401 - imports are left out

    from benchmarks import icepool_questions

    mc.run(lambda dice: dice.roll("1d2", "coin"), method="exact").summary()
    gc.freeze()
    times = {}
    for name, theirs in icepool_questions.QUESTIONS.items():
        start = process_time()
        answer = solved(QUESTIONS[name].rule) if ours else theirs()
        times[name] = process_time() - start
        if abs(answer - QUESTIONS[name].answer) > 1e-9:
            raise AssertionError(f"{name}: {answer} is not {QUESTIONS[name].answer}")
    return times


def rows(rounds: int) -> Iterator[tuple[str, ...]]:
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        runs = pool.map(_timed, [True, False] * rounds, chunksize=1)
    for name in runs[0]:
        ours, theirs = ([run[name] for run in runs[side::2]] for side in (0, 1))
        is_within = median(ours) <= max(_ALLOWED, 2 * median(theirs))
        verdict = ("yes" if is_within else "NO") if QUESTIONS[name].is_single_roll else ""
        yield name, duration(ours), duration(theirs), verdict
    ours, theirs = ([sum(run.values()) for run in runs[side::2]] for side in (0, 1))
    yield "all together", duration(ours), duration(theirs), "yes" if median(ours) < median(theirs) else "NO"
