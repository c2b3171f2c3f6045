"""Works out the odds of every roll that is more than plain dice: special pools, groups and tests."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import count
from math import comb

import numpy as np

from montecarlo.dice import limits
from montecarlo.dice.die import Die, FaceTest
from montecarlo.dice.distribution import (
    Distribution,
    Score,
    added,
    certain,
    chances_below_equal_above,
    cut,
    mixed,
    ranked,
)
from montecarlo.dice.formula import Formula, Keep, Pool, Table, Tabled, Term
from montecarlo.dice.limits import NEGLIGIBLE, require_at_most
from montecarlo.dice.odds import odds
from montecarlo.errors import InputError

# Whether each passes when the left side is below, equal to and above the right.
_RELATIONS = {
    "<": ("is under", (True, False, False)),
    "<=": ("is at most", (True, True, False)),
    "=": ("is", (False, True, False)),
    ">=": ("is at least", (False, True, True)),
    ">": ("is over", (False, False, True)),
}


def pool(die: Die, size: int, keeps: Sequence[Keep], counted: FaceTest | None) -> Term:
    """So many like dice, of which some are kept, and then added up or counted."""
    ranks = _checked_ranks(size, keeps)
    if not size or (die.is_plain and not counted and (ranks.start == 0 or ranks.stop == size)):
        return Pool(len(die.faces), size, len(ranks), lowest=ranks.start > 0)
    require_at_most(len(die.faces), limits.MAX_FACES, "sides on a die with such rules")
    score, is_cut = _score(counted), (False, False)
    if die.explosion:
        faces = die.split()[1].totals
        scores = score(faces) if die.earns_dice or not counted else np.zeros(1)
        # Dice that are earned make a total endless only if no keep caps their number.
        if not (die.earns_dice and any(keep.rule[0] == "k" for keep in keeps)):
            is_cut = bool(scores.min() < 0), bool(scores.max() > 0)
    if keeps:
        require_at_most(size, limits.MAX_KEEP_DICE, "dice in a pool that keeps only some")
    if keeps and die.earns_dice:
        total = _ranked_with_earned(die, size, keeps, score)
    elif keeps:
        total = ranked([(die.total(_score(None)), size)], ranks, score)
    else:
        total = _repeated(die.total(score), size, is_cut)
    kinds = () if counted or die.earns_dice else ((f"1{die}", size),)
    is_sum = die.earns_dice or len(ranks) > 1
    table = _table(f"{size}{die}", die.words(size), is_sum, keeps, counted, total, is_cut)
    top_face = max(die.faces) if len(ranks) > 1 and not counted else None
    return Tabled(replace(table, kinds=kinds, top_face=top_face, earns_dice=die.earns_dice and not counted))


def group(rolls: Sequence[Formula], keeps: Sequence[Keep], counted: FaceTest | None) -> Term:
    """Whole rolls, of which some are kept, and then added up or counted."""
    ranks, alike, score = _checked_ranks(len(rolls), keeps), Counter(rolls), _score(counted)
    if keeps:
        total = ranked([(odds(roll), number) for roll, number in alike.items()], ranks, score)
    else:
        total = reduce(added, (odds(roll).scored(score) for roll in rolls))
    below, above = (0 if counted else sum(roll.is_cut[end] for roll in rolls) for end in (0, 1))
    is_cut = below > len(rolls) - ranks.stop, above > ranks.start
    text = "{" + ",".join(roll.notation() for roll in rolls) + "}"
    words = "the rolls " + " and ".join(f"[{roll.words}]" for roll in rolls)
    kinds = () if counted else tuple((roll.notation(), number) for roll, number in alike.items())
    table = _table(text, words, len(ranks) > 1, keeps, counted, total, is_cut)
    top_face = max(roll.greatest for roll in rolls) if len(ranks) > 1 and not counted else None
    return Tabled(replace(table, kinds=kinds, top_face=top_face))


def tested(left: Formula, relation: str, right: Formula) -> Term:
    """1 if the totals are so related, or else 0."""
    if relation in ("<", ">") and not (left.terms and right.terms):
        # The other side's dice have folded away, as in 3d6>2d1, and a bare > would not parse again.
        by = Formula(constant=1 if relation == ">" else -1)
        left, right = (left, right.plus(by)) if left.terms else (left.plus(by.scaled(-1)), right)
        relation += "="
    words, passes = _RELATIONS[relation]
    a, b = odds(left), odds(right)
    chances = chances_below_equal_above(a, b)
    possible = left.least < right.greatest, np.isin(a.totals, b.totals).any(), left.greatest > right.least
    total = mixed([Distribution(np.array(passes, np.int64), np.array(chances)).part(np.array(possible))])
    sides = [f"({side.notation()})" if side.test else side.notation() for side in (left, right)]
    ends_in_a_die_test = sides[0].endswith("!") or (left.lone and "cs" in sides[0] and not left.test)
    if ends_in_a_die_test or (relation == ">=" and may_be_counted(left, right)):
        sides[0] = f"({sides[0]})"
    first, second = (side.lone.words if side.lone else side.words for side in (left, right))
    pause = "," if "," in first.rpartition(")")[2] else ""
    return Tabled(
        Table(
            relation.join(sides),
            f"{first}{pause} {words} {second}",
            total.weighted(1 / total.chances.sum()) if len(total.totals) > 1 else certain(total.totals[0]),
            test=(left, relation, right),
        )
    )


def may_be_counted(left: Formula, right: Formula) -> bool:
    """Whether some tools could take `left>=right` for a count of dice."""
    if right.terms or (lone := left.lone) is None:
        return False
    if isinstance(lone, Pool):
        return lone.keep > 1 and right.constant <= lone.sides
    return lone.table.top_face is not None and right.constant <= lone.table.top_face


def _score(counted: FaceTest | None) -> Score:
    return lambda faces: counted.passes(faces).astype(np.int64) if counted else faces


def _checked_ranks(size: int, keeps: Sequence[Keep]) -> range:
    ranks = range(size)
    for keep in keeps:
        left = keep.number if keep.rule[0] == "k" else len(ranks) - keep.number
        if not 1 <= left <= len(ranks):
            verb = "keep" if keep.rule[0] == "k" else "drop"
            raise InputError(
                f"it would {verb} {keep.number} of {len(ranks)} dice. Keep at least one, and at most all."
            )
        ranks = keep.of(ranks)
    return ranks


def _repeated(die: Distribution, size: int, is_cut: tuple[bool, bool]) -> Distribution:
    """By doubling. What is cut on the way is far less than what is cut at the end."""
    below, above = (NEGLIGIBLE**2 * end for end in is_cut)
    total = die
    for bit in f"{size:b}"[1:]:
        total = added(total, total)
        total = cut(added(total, die) if bit == "1" else total, below, above)
    return total


def _ranked_with_earned(die: Die, size: int, keeps: Sequence[Keep], score: Score) -> Distribution:
    """Each first die leads to one that stops. The number that explode on the way is negative binomial."""
    stops, explodes = die.split()
    again = float(explodes.chances.sum())
    chances: list[float] = []
    for earned in count():
        chances.append(comb(size + earned - 1, earned) * again**earned * (1 - again) ** size)
        ratio = again * (size + earned) / (earned + 1)
        if ratio < 1 and chances[-1] * ratio / (1 - ratio) < NEGLIGIBLE:
            break
        require_at_most(size + earned, limits.MAX_KEEP_DICE, "dice, with those earned, if only some are kept")
    parts = []
    for earned in reversed(range(len(chances))):  # the most work first, in case that is too much
        kinds = [(stops.weighted(1 / (1 - again)), size), (explodes.weighted(1 / again), earned)]
        ranks = reduce(lambda left, keep: keep.of(left), keeps, range(size + earned))
        parts.append(ranked(kinds, ranks, score).weighted(chances[earned]))
    return mixed(parts)


def _table(
    text: str,
    words: str,
    is_sum: bool,
    keeps: Sequence[Keep],
    counted: FaceTest | None,
    total: Distribution,
    is_cut: tuple[bool, bool],
) -> Table:
    text += "".join(f"{rule}{number}" for rule, number in keeps)
    words += "".join(f", {keep.words}" for keep in keeps)
    if counted:
        text, words = f"{text}cs{counted}", f"the number that show {counted.words} of {words}"
    elif is_sum:
        words = f"the total of {words}"
    total = cut(total, *(NEGLIGIBLE * end for end in is_cut))
    return Table(text, words, total.weighted(1 / total.chances.sum()), is_cut, keeps=tuple(keeps))
