"""The normal form of any dice notation (pools of dice plus a constant), and the limits on it."""

from math import gcd
from typing import NamedTuple

from montecarlo.errors import InputError

MAX_LENGTH = 500
MAX_NESTING = 20
MAX_DICE = 1_000
MAX_SIDES = 100_000
MAX_POOLS = 12
MAX_TOTAL = 1_000_000_000
MAX_STEPS = 100_000  # from the least total to the greatest
MAX_KEEP_DICE = 100  # in one pool that keeps only some
MAX_KEEP_COST = 10_000  # dice kept times sides, over all such pools


class Pool(NamedTuple):
    """Roll `size` like dice, add up the highest (or lowest) `keep`, and multiply by `times`."""

    sides: int
    size: int
    keep: int
    lowest: bool = False
    times: int = 1

    @property
    def drops(self) -> bool:
        return self.keep < self.size

    @property
    def ends(self) -> tuple[int, int]:
        """The totals when every die shows 1 and when every die shows its top face."""
        return self.keep * self.times, self.keep * self.sides * self.times

    def notation(self, shorthand: bool) -> str:
        """The pool without its sign."""
        sides = "" if shorthand and self.sides == 6 and not self.drops else self.sides
        keep = f"k{'l' if self.lowest else 'h'}{self.keep}" if self.drops else ""
        times = f"x{abs(self.times)}" if abs(self.times) > 1 else ""
        return f"{self.size}d{sides}{keep}{times}"


class Formula(NamedTuple):
    """The sum of some pools and a constant."""

    pools: tuple[Pool, ...] = ()
    constant: int = 0

    @property
    def least(self) -> int:
        return self.constant + sum(min(pool.ends) for pool in self.pools)

    @property
    def greatest(self) -> int:
        return self.constant + sum(max(pool.ends) for pool in self.pools)

    @property
    def step(self) -> int:
        """Any two totals differ by a multiple of this."""
        return gcd(*(pool.times for pool in self.pools)) or 1

    def plus(self, other: "Formula") -> "Formula":
        return Formula(self.pools + other.pools, self.constant + other.constant)

    def scaled(self, factor: int) -> "Formula":
        pools = tuple(pool._replace(times=pool.times * factor) for pool in self.pools)
        return Formula(pools, self.constant * factor)

    def simplified(self) -> "Formula":
        """The same roll, with like pools joined and those that cannot vary moved to the constant."""
        pools: list[Pool] = []
        places: dict[tuple[int, int], int] = {}
        constant = self.constant
        for pool in self.pools:
            if min(pool.ends) == max(pool.ends):
                constant += pool.ends[0]
            elif pool.drops:
                pools.append(pool)
            else:
                place = places.setdefault((pool.sides, pool.times), len(pools))
                if place == len(pools):
                    pools.append(Pool(pool.sides, 0, 0, times=pool.times))
                size = pools[place].size + pool.size
                pools[place] = pools[place]._replace(size=size, keep=size)
        return Formula(tuple(pools), constant)

    def notation(self, shorthand: bool) -> str:
        """Text that parses back to this formula; with `shorthand`, 3d6 is written 3d."""
        text = ""
        for pool in self.pools:
            term = pool.notation(shorthand)
            text += "-" if pool.times < 0 else "+"
            text += f"({term})" if len(text) > 1 and abs(pool.times) > 1 else term
        if text.startswith("-") and self.constant > 0:
            return f"{self.constant}{text}"
        if self.constant or not text:
            text += f"{self.constant:+}"
        return text.removeprefix("+")


def require_at_most(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise InputError(f"the limit is {limit:,} {what}.")


def check_limits(formula: Formula) -> None:
    """Refuse a simplified formula whose odds would be slow to work out or whose totals could wrap."""
    require_at_most(sum(pool.size for pool in formula.pools), MAX_DICE, "dice in a roll")
    require_at_most(len(formula.pools), MAX_POOLS, "different kinds of dice in a roll")
    require_at_most(max(-formula.least, formula.greatest), MAX_TOTAL, "for a total, on either side of 0")
    steps = (formula.greatest - formula.least) // formula.step
    require_at_most(steps, MAX_STEPS, "steps from the least total to the greatest")
    keeping = [pool for pool in formula.pools if pool.drops]
    for pool in keeping:
        require_at_most(pool.size, MAX_KEEP_DICE, "dice in a pool that keeps only some")
    cost = sum(pool.keep * pool.sides for pool in keeping)
    require_at_most(cost, MAX_KEEP_COST, "for the dice kept times their sides")
