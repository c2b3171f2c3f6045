"""Lets a run and a comparison of the same scenario share one playing of its trials."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np

from montecarlo.engine.ir.dtypes import Array
from montecarlo.engine.outcomes.tally import MAX_OUTCOMES_KEPT, Conditions, Outcomes, Tally
from montecarlo.engine.program.rules import Rules
from montecarlo.engine.sampler.sampler import Sampler

_MAX_SCORES = 1 << 22


class _KeptSampler(Sampler):
    """Keeps the scores of the last range that it played, if that is short."""

    _kept: tuple[range, dict[str, Array]] | None = None

    def scores(self, trials: range) -> dict[str, Array]:
        if self._kept is None or self._kept[0] != trials:
            self._kept = trials, super().scores(trials)
        return self._kept[1]

    def tally(
        self,
        trials: range,
        conditions: Conditions | None = None,
        progress: Callable[[int], Any] | None = None,
    ) -> Tally:
        if conditions or len(trials) > min(MAX_OUTCOMES_KEPT, _MAX_SCORES // len(self.metrics)):
            return super().tally(trials, conditions, progress)
        return Tally(Outcomes(self.scores(trials), np.ones(len(trials), np.int64)))


# Each is held with its scenario, so that the id stays that scenario's.
_SAMPLERS: ContextVar[dict[tuple[int, int], tuple[Rules, Sampler]] | None] = ContextVar("kept", default=None)


@contextmanager
def trials_kept() -> Iterator[None]:
    token = _SAMPLERS.set({})
    try:
        yield
    finally:
        _SAMPLERS.reset(token)


def sampler_of(scenario: Rules, seed: int) -> Sampler:
    """A new sampler, or within `trials_kept` the same one each time."""
    if (kept := _SAMPLERS.get()) is None:
        return Sampler(scenario, seed)
    if (key := (id(scenario), seed)) not in kept:
        kept[key] = scenario, _KeptSampler(scenario, seed)
    return kept[key][1]
