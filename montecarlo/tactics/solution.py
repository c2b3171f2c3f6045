"""A solved game's strategy for one weighted sum, with where it leads and what other options would lose."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from montecarlo.engine.game.game import Game, Induction, Met, Strategy
from montecarlo.engine.ir.dtypes import Array
from montecarlo.errors import NotSolvableError
from montecarlo.tactics.visits import Visits, joined

# The share of the goal's size that is put down to rounding.
_ROUNDING = 1e-10


@dataclass(frozen=True, eq=False)
class Solution:
    weights: Array
    induction: Induction
    strategy: Strategy
    means: Array
    met: Met

    @classmethod
    def of(
        cls, game: Game, weights: Array, signs: Mapping[str, int], like: "Solution | None" = None
    ) -> "Solution":
        """A strategy that is shown, by playing it, to earn what the backward pass promised.

        It needs the clock if the solution that it is `like` does.
        """
        found, sides = game.solve(weights, signs), set(signs.values())
        rounding = _ROUNDING * max(abs(found.value), np.abs(weights).max())

        def is_unbeatable(strategy: Strategy, side: int) -> bool:
            """Whether this side would gain nothing even by seeing everything."""
            own = {key: sign for key, sign in signs.items() if sign == side}
            return abs(game.solve(weights, own, strategy, all_seeing=True).value - found.value) <= rounding

        # Against a foe who may drag play out, ignoring the clock is safe only if the clock does not matter.
        may_ignore_clock = found.drift <= rounding or len(sides) < 2
        may_ignore_clock &= like is None or like.strategy.is_timeless
        for strategy in (found.stationary, found.timed) if may_ignore_clock else (found.timed,):
            means, met = game.play(strategy, found)
            if abs(weights @ means - found.value) > rounding:
                continue
            if found.unseen_gain <= rounding or all(is_unbeatable(strategy, side) for side in sides):
                return cls(weights, found, strategy, means, met)
        raise NotSolvableError(
            "The best choice here hangs on something that the chooser does not see, such as what another "
            "chooses at the same moment, so it cannot be solved step by step."
        )

    def visits(self, key: str, met: Met | None = None) -> Visits | None:
        """The situations of a choice that this strategy meets, or else those in `met`, with their regrets."""
        parts = []
        for (site, step), times in (self.met if met is None else met).items():
            if site.choice.key == key and len(some := times.nonzero()[0]):
                seen = site.seen(max(step, 0), some)
                parts.append(
                    Visits(
                        site.decision,
                        {name: np.broadcast_to(values, len(some)) for name, values in seen.items()},
                        times.take(some),
                        self.strategy.taken(site, max(step, 0)).take(some),
                        self.induction.regrets[site, step].take(some, axis=1),
                    )
                )
        return joined(parts) if parts else None
