"""Records labelled rolls: of a total, of a pool, and of a place in a deck."""

import math
from dataclasses import replace
from functools import cache, partial, reduce
from operator import add

from montecarlo.dice import Dice
from montecarlo.dice.limits import MAX_FACES, MAX_POOL, NEGLIGIBLE
from montecarlo.dice.members import members
from montecarlo.dice.typography import BLANK_OPENS
from montecarlo.engine.ir.ops import Op
from montecarlo.engine.ir.record import DRAFT_ROOM, Check, Gap, Record, Sentence, current
from montecarlo.engine.language.column import Column, Value, lift, maximum, settled, where
from montecarlo.engine.language.pool import Pool
from montecarlo.engine.language.words import when
from montecarlo.errors import InputError, TooBigError

_MANY_SIDES = 27_720  # every count up to 12 divides it


def roll(record: Record, dice: Dice | str | int, label: str, *, reusing: bool = False) -> Column:
    claim(record, label, reusing=reusing)
    dice = dice if isinstance(dice, Dice) else Dice(dice)
    if record.mask is record.false:
        total = record.constant(dice.min)
    else:
        total = record.node(Op.ROLL, (record.mask,), dice.min, dice.max, detail=(dice, label))
    if not total.is_constant:
        record.rolls.append(total)
    return Column(total, gaps=(unmade(record, label),))


def unspoken(record: Record, dice: Dice | str, label: str, *, reusing: bool = False) -> Column:
    """A roll that a story leaves out, since it is only a part of what the reader would see."""
    total = roll(record, dice, label, reusing=reusing)
    record.unspoken.add(total._node)
    return total


def announce(record: Record, text: str) -> None:
    """Tell a story what such rolls came to."""
    if record.narrating and record.mask is not record.false:
        record.sentences.append(Sentence(record.mask, text, len(record.rolls), is_automatic=True))


def unmade(record: Record, label: str) -> Gap:
    complaint = (
        f"The roll {label!r} is used in trials that did not make it. Use it inside its own "
        "`with when(...)` block, or say what the others get: roll.otherwise(0)."
    )
    return Gap(record.mask, complaint, compares_false=True)


def claim(record: Record, label: str, *, reusing: bool = False) -> None:
    if not isinstance(label, str) or not label or BLANK_OPENS in label:
        raise InputError(
            'Each roll needs a label of plain text, with no column in it, as in dice.roll("3d", "attack").'
        )
    earlier = record.labels.get(label, record.false)
    if label in record.labels:
        complaint = (
            f"The label {label!r} is used for two rolls in one step, which would give both the same "
            f'dice. Give each roll its own label; in a loop, number them: f"{label} {{n}}".'
        )
        if not reusing:
            raise InputError(complaint)
        if (twice := record.both(record.mask, earlier)) is not record.false:
            record.checks.append(Check(twice, complaint, sampling_only=True))
    record.labels[label] = record.either(earlier, record.mask)


def pool(
    record: Record, dice: Dice | str, label: str, size: Value | None = None, *, reusing: bool = False
) -> Pool:
    claim(record, label, reusing=reusing)
    dice, parts = dice if isinstance(dice, Dice) else Dice(dice), list[Pool]()
    for kinds, ranks in members(dice, whole=size is not None):
        alike: list[Pool] = []
        for die, number in kinds:
            own = f"{label}, kind {len(parts) + 1}.{len(alike) + 1}" if parts or alike else label
            alike.append(_alike(record, die, own, counted(number if size is None else size), reusing))
        whole = reduce(add, alike)
        parts.append(whole if ranks is None else whole[ranks.start : ranks.stop])
    rolled = replace(reduce(add, parts), _gaps=(unmade(record, label),))
    announce(
        record, f"rolls {rolled} on {dice} for {label}" if size is None else f"rolls {rolled} for {label}"
    )
    return rolled


def counted(size: Value) -> Column:
    """A number of dice or cards. Less than none is none."""
    node = settled(size)
    if node.real:
        raise InputError("A number of dice or cards is a whole number. Round it down with //.")
    if node.high > MAX_POOL or (current().is_draft and node.high - node.low >= DRAFT_ROOM):
        raise TooBigError(
            f"The limit is {MAX_POOL} dice or cards at once, and this could be {node.high:,}. If it never "
            "is, say what the most is: size=mc.minimum(count, 20)."
        )
    return maximum(Column(node), 0)


def _alike(record: Record, die: Dice, label: str, size: Column, reusing: bool) -> Pool:
    """The sampler rolls each die. The solver skips to the counts, which are binomial."""
    faces, rolls = tuple(die.odds()[0][::-1].tolist()), []
    if len(faces) > MAX_FACES:
        raise InputError(
            f"The limit is {MAX_FACES:,} faces on a die in a pool, and {die} has {len(faces):,}."
        )
    for number in range(size._node.high):
        with when(size > number):
            rolls.append(unspoken(record, die, f"{label} (die {number + 1})", reusing=reusing))
    made = record.select(record.mask, size._node, record.false)

    def at_least(face: int) -> Column:
        count = sum((each >= face for each in rolls), lift(0))._node
        if count.is_constant:
            return Column(count)
        return Column(record.node(Op.BINOMIAL, (count, made, rolls[0]._node), 0, count.high, detail=face))

    return Pool(faces, cache(at_least), size, _source=(die, partial(pool, record, reusing=reusing)))


def place_among(record: Record, count: Column, label: str) -> Column:
    """A number from 0 to one under the count, each as likely. The count is at least 1."""
    among = record.select(record.mask, count._node, record.true)
    if among.is_constant:
        return lift(0)
    sides = count._node.high if count._node.is_constant else _MANY_SIDES
    fair, total = sides - sides % count, Column(unspoken(record, f"1d{sides}", label)._node)
    # A roll past the last whole multiple of the count is made again, until that is too rare to matter.
    for number in range(1, math.ceil(math.log(NEGLIGIBLE) / math.log(count._node.high / _MANY_SIDES))):
        with when(is_spare := total > fair):
            again = unspoken(record, f"1d{sides}", f"{label} (again {number})")
        total = where(is_spare, Column(again._node), total)
    place = total - 1 if count._node.is_constant else (total - 1) % count
    return Column(record.node(Op.UNIFORM, (place._node, among), 0, place._node.high))
