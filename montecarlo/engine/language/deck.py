"""`Deck`: cards or tokens that are drawn without replacement, held as a count of each kind."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from numbers import Integral
from typing import Any

from montecarlo.dice.limits import MAX_CARDS
from montecarlo.engine.ir.record import current
from montecarlo.engine.language import rolls
from montecarlo.engine.language.column import Column, Value, clamp, lift, maximum, minimum, where
from montecarlo.engine.language.decisions import Option
from montecarlo.engine.language.pool import Pool
from montecarlo.engine.language.state import Group, State
from montecarlo.engine.language.words import when
from montecarlo.errors import InputError

Cards = Mapping[Any, int] | Iterable[Any]
_EMPTY = (
    "A card is drawn for {!r} from a deck that is empty. Before the draw, write "
    "`with mc.when(deck.left.size == 0): deck.shuffle()`, or draw under `with mc.when(deck.left.size > 0):`."
)


class Deck(Group):
    """A shuffled deck or a bag. `dice.deck` makes one, and `start` may return it as part of the state."""

    def __init__(self, cards: Cards, state: State | None = None) -> None:
        """`state` holds the count of each kind, if the deck is kept from step to step."""
        self._cards, self._state, self._mask = _checked(cards), state, current().mask
        self._names = tuple(card for card in self._cards if isinstance(card, str))[::-1]
        self._faces = tuple(reversed(range(len(self._names)))) or tuple(self._cards)
        # For each kind from the top, the cards that are of that kind or an earlier one.
        self._full = self._piles = [lift(pile) for pile in accumulate(self._cards.values())]
        self._counts = self._kinds_in(self._piles)

    @property
    def left(self) -> Pool:
        """The cards that are still in it."""
        return self._as_pool(self._read())

    def draw(self, label: str = "", size: Value | None = None) -> Any:
        """Take one card in each trial; or, with a `size`, a hand of so many as a pool.

        A number comes back as a column, and a name is tested with `==`.
        """
        record, piles = current(), self._read()
        rolls.claim(record, label)
        wanted, taken = rolls.counted(1 if size is None else size), [lift(0)] * len(piles)
        record.require((piles[-1] >= wanted)._node, _EMPTY.format(label))
        for number in range(wanted._node.high):
            with when(is_drawn := wanted > number):
                place = rolls.place_among(record, maximum(piles[-1], 1), f"{label} (card {number + 1})")
            falls = [is_drawn & (place < pile) for pile in piles[:-1]] + [is_drawn]
            piles = [maximum(pile - fall, 0) for pile, fall in zip(piles, falls, strict=True)]
            taken = [count + fall for count, fall in zip(taken, falls, strict=True)]
        self._write(piles)
        hand = self._as_pool([*taken[:-1], wanted], rolls.unmade(record, label))
        rolls.announce(record, f"draws {hand} for {label}")
        if size is not None:
            return hand
        card = Pool(hand._faces, hand._counted, hand._size, hand._gaps).highest
        return Option(card, self._names) if self._names else card

    def shuffle(self) -> None:
        """Put back every card that has been drawn."""
        self._write(self._full)

    def _leaves(self) -> dict[Any, Column]:
        return self._counts if self._state is None else {card: self._state[card] for card in self._cards}

    def _kept_in(self, state: State) -> Deck:
        return Deck(self._cards, state)

    def _kinds_in(self, piles: Sequence[Column]) -> dict[Any, Column]:
        kinds = zip(self._cards.items(), piles, [lift(0), *piles], strict=False)
        return {card: clamp(pile - above, 0, most) for (card, most), pile, above in kinds}

    def _read(self) -> list[Column]:
        if self._state is not None:
            return list(accumulate(clamp(self._state[card], 0, most) for card, most in self._cards.items()))
        current().require(self._mask, "A deck made under `when` is used outside that block. Make it before.")
        return self._piles

    def _write(self, piles: list[Column]) -> None:
        mask = current().mask
        if self._state is not None:
            for card, count in self._kinds_in(piles).items():
                self._state[card] = count
            return
        if mask is not self._mask:
            pairs = zip(piles, self._read(), strict=True)
            piles = [where(Column(mask, is_flag=True), new, old) for new, old in pairs]
        self._piles, self._counts = piles, self._kinds_in(piles)

    def _as_pool(self, piles: Sequence[Column], *gaps: Any) -> Pool:
        capped = {face: minimum(*pair) for face, *pair in zip(self._faces, piles, self._full, strict=True)}
        return Pool(self._faces, capped.__getitem__, piles[-1], gaps, self._names)


def _checked(cards: Cards) -> dict[Any, int]:
    """The count of each kind: numbers from the highest down, or names as they were given."""
    is_listed = isinstance(cards, Iterable) and not isinstance(cards, str)
    counts = dict(cards) if isinstance(cards, Mapping) else Counter(cards if is_listed else ())
    are_numbers = all(isinstance(card, Integral) for card in counts)
    if not (are_numbers or all(isinstance(card, str) for card in counts)) or not all(
        isinstance(count, Integral) and int(count) >= 0 for count in counts.values()
    ):
        raise InputError(
            "A deck's cards are all whole numbers or all names, and their counts are plain whole numbers. "
            'Write a list such as [0, 1, 1, 2], or counts such as {"skull": 2, "star": 5}.'
        )
    if not 1 <= sum(counts.values()) <= MAX_CARDS:
        raise InputError(f"A deck takes from 1 to {MAX_CARDS:,} cards, as in dice.deck([0, 1, 1, 2]).")
    if are_numbers:
        return {int(card): int(counts[card]) for card in sorted(counts, reverse=True)}
    return {card: int(count) for card, count in counts.items()}
