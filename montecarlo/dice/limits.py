"""The limits on dice notation, which keep its odds quick to work out and its totals from wrapping."""

from montecarlo.errors import InputError

MAX_LENGTH = 500
MAX_NESTING = 20
MAX_DICE = 1_000
MAX_SIDES = 100_000
MAX_TERMS = 12
MAX_TOTAL = 1_000_000_000
MAX_STEPS = 100_000  # from the least total to the greatest
MAX_KEEP_DICE = 100  # in one pool that keeps only some
MAX_KEEP_COST = 10_000  # dice kept times sides, over all such pools of plain dice
MAX_KEEP_WORK = 500_000_000  # products, in a pool of other dice
MAX_FACES = 1_000  # on a die that is listed, rerolled, exploded or counted
MAX_EXPLOSIONS = 200  # of one die, before its going on is negligible
MAX_POOL = 200  # dice or cards that a rule takes at once
MAX_CARDS = 1_000
# An endless tail is cut where the chance of all that lies beyond is less than this.
NEGLIGIBLE = 1e-15


def require_at_most(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise InputError(f"the limit is {limit:,} {what}.")
