"""The `dice` object that a scenario's step is handed."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from typing import Any

from montecarlo.dice import Dice
from montecarlo.engine.ir.record import Record, Sentence
from montecarlo.engine.language import rolls
from montecarlo.engine.language.column import Column, Value, condition, lift, where
from montecarlo.engine.language.decisions import Sight, decide, option_at
from montecarlo.engine.language.deck import Cards, Deck
from montecarlo.engine.language.pool import Pool
from montecarlo.engine.language.words import when, words
from montecarlo.policy.policy import Policy, written_option

_MAX_SIDES = 1000
# From a parameter's key to its value, and the options that its type allows.
Tactics = Callable[[str], tuple[Any, tuple[Any, ...]]]


class Roller:
    """Rolls labelled dice and tells the story, in the trials that the open `when` blocks allow."""

    def __init__(self, record: Record, tactics: Tactics, *, reusing: bool = False) -> None:
        self._record, self._tactics = record, tactics
        self._reusing = reusing

    def again(self) -> "Roller":
        """Dice that may repeat a label, for a turn that comes early in some trials and late in others.

        The run fails if any one trial makes both rolls.
        """
        return Roller(self._record, self._tactics, reusing=True)

    def roll(self, dice: Dice | str | int, label: str = "") -> Column:
        """Roll once in each trial. Two scenarios that roll the same label in a step meet the same luck.

        In trials that do not make the roll, every comparison with it is false.
        """
        return rolls.roll(self._record, dice, label, reusing=self._reusing)

    def pool(self, dice: Dice | str, label: str = "", size: Value | None = None) -> Pool:
        """Roll dice that can be read one by one, such as "10d10" or "2d6+1d8".

        With a `size`, which may differ by trial, there are so many, and each is one whole roll of `dice`.
        """
        return rolls.pool(self._record, dice, label, size, reusing=self._reusing)

    def deck(self, cards: Cards) -> Deck:
        """A shuffled deck or a bag: a list of whole numbers or of names, or a dict of how many of each."""
        return Deck(cards)

    def choose(self, candidates: Sequence[Column | bool], label: str) -> Column:
        """The place, from 0, of one of the candidates that are true, each as likely. With none, it is 0."""
        counts = list(accumulate(map(condition, candidates), initial=lift(0)))[1:]
        total, nth = counts[-1], lift(0)
        # A die with a multiple of k sides splits evenly among k candidates.
        for sides, served in _dice_serving(range(max(total._node.low, 2), total._node.high + 1)):
            with when((total >= served[0]) & (total <= served[-1])) as rolling:
                roll = self.roll(f"1d{sides}", f"{label} (of up to {served[-1]})")
                self._record.unspoken.add(roll._node)
                nth = where(rolling, (roll - 1) * total // sides, nth)
        return sum((count <= nth for count in counts[:-1]), lift(0)) * (total > 0)

    def decide(
        self,
        key: str,
        options: Sequence[Any] = (),
        *,
        sees: Sight | None = None,
        legal: Mapping[Any, Column | bool] | None = None,
        side: str = "a",
        who: str = "",
    ) -> Any:
        """Leave a choice to a character. `key` names the `Tactic` parameter that says how he chooses.

        `options` may be left out if its type lists them. `sees` names all that he knows, and may be a
        function that returns it. `legal` says when an option is open. Side "a" pursues the scenario's goal
        and "b" opposes it. Numbers and yes or no come back as a column; names are tested with `==`.
        """
        tactic, allowed = self._tactics(key)
        options = tuple(options) or allowed

        def roll() -> Column:
            earlier = sum(each.key == key for each in self._record.decisions)
            return self.roll("1d100", f"{key}: d100" + (f" {earlier + 1}" if earlier else ""))

        place = decide(key, side, tactic, options, sees or {}, legal or {}, roll)
        if isinstance(tactic, Policy) and self._record.narrating:
            taken = words(place, [written_option(option) for option in options])
            self.say(f"{who or f'side {side}'} chooses {key.rpartition('.')[2]} = {taken}")
        return option_at(key, place, options)

    def say(self, text: str) -> None:
        """Add a sentence to a narrated trial. An f-string may hold columns.

        Text that opens with a comma, colon or semicolon continues the sentence before it.
        """
        record = self._record
        if text and record.narrating and record.mask is not record.false:
            record.sentences.append(Sentence(record.mask, text, len(record.rolls)))


def _dice_serving(counts: range) -> list[tuple[int, range]]:
    """A few dice, each with the run of counts that divide its sides."""
    dice: list[tuple[int, range]] = []
    for count in counts:
        if dice and (sides := math.lcm(dice[-1][0], count)) <= _MAX_SIDES:
            dice[-1] = sides, range(dice[-1][1].start, count + 1)
        else:
            dice.append((count, range(count, count + 1)))
    return dice
