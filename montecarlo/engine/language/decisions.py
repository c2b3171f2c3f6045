"""Records a choice that a rule leaves to a character."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from montecarlo.engine.ir.node import Node
from montecarlo.engine.ir.ops import Op
from montecarlo.engine.ir.record import Decision, Gap, Record, current
from montecarlo.engine.language.column import Column, Value, condition, lift, settled
from montecarlo.engine.language.words import any_of, pick, words
from montecarlo.errors import InputError, suggest, under_key
from montecarlo.policy.policy import CLOCK, DIE, Policy, Situation

Sight = Mapping[str, Value] | Callable[[], Mapping[str, Value]]
MAX_OPTIONS = 100


class Option:
    """The name that was chosen, trial by trial. Test it with `==` or `among`; `place` counts from 0."""

    def __init__(self, place: Column, options: Sequence[Any]) -> None:
        self.place, self.options = place, options

    def among(self, *options: Any) -> Column:
        for option in options:
            if option not in self.options:
                hint = suggest(str(option), map(str, self.options))
                raise InputError(f"{option!r} is not among the options of this choice. {hint}")
        return any_of(self.place == self.options.index(option) for option in options)

    def __eq__(self, option: object) -> Column:  # type: ignore[override]
        return self.among(option)

    def __ne__(self, option: object) -> Column:  # type: ignore[override]
        self.among(option)
        return self.place != self.options.index(option)

    def __bool__(self) -> bool:
        return bool(self.place)

    def __format__(self, style: str) -> str:
        return words(self.place, [str(option) for option in self.options])


def option_at(key: str, place: Column, options: Sequence[Any]) -> Any:
    """A column if the options are numbers or yes and no, and otherwise an Option.

    As with a roll, every test of it is false in the trials that did not choose.
    """
    complaint = (
        f"The choice {key!r} is used in trials that did not make it. Use it inside its own "
        "`with when(...)` block, or say what the others get: choice.otherwise(0)."
    )
    place = Column(place._node, gaps=(Gap(current().mask, complaint, compares_false=True),))
    if all(isinstance(option, bool) for option in options):
        return any_of(place == number for number, option in enumerate(options) if option)
    is_plain = all(isinstance(option, int | float) for option in options)
    return pick(place, options) if is_plain else Option(place, options)


def decide(
    key: str,
    side: str,
    tactic: Any,
    options: tuple[Any, ...],
    sees: Sight,
    legal: Mapping[Any, Column | bool],
    roll: Callable[[], Column],
) -> Column:
    """The place of the option taken. `roll` rolls the die that mixes tactics."""
    record, policy = current(), Policy.of(tactic)
    with under_key(key):
        _check(options, legal, side)
        if tactic is not policy and not legal and tactic in options:
            return lift(options.index(tactic))
        is_open = [Column(settled(condition(legal.get(option, True))), True) for option in options]
        record.require(any_of(is_open)._node, f"{key}: no option is legal. Leave one open at all times.")
        own = looked_at(sees) if tactic is policy else {}
        flags = {
            _flag_name(option): flag for option, flag in zip(options, is_open, strict=True) if option in legal
        }
        seen = {**own, CLOCK: Column(record.clock), **flags}
        policy.check(options, [*seen, DIE], [name for name, value in seen.items() if value._is_flag])
    timely = frozenset(name for name, value in own.items() if _is_timely(record, value._node)) | {CLOCK}
    situation = Situation(options, seen, is_open, _look_up)
    node = None
    if policy.is_open:
        shown = [value._node for name, value in seen.items() if name not in timely]
        node = _opened(record, shown, len(options))
        place = lift(situation.settled(Column(node)))
    else:
        dice = {DIE: roll().otherwise(1)} if DIE in policy.names else {}
        place = lift(policy.choice(situation._replace(seen=seen | dice)))
    if tactic is policy:
        record.decisions.append(
            Decision(
                key=key,
                side=side,
                options=options,
                policy=policy,
                mask=record.mask,
                seen={name: value._node for name, value in seen.items()},
                flags=frozenset(name for name, value in seen.items() if value._is_flag),
                timely=timely,
                clock=record.clock,
                legal=tuple(_flag_name(option) if option in legal else "" for option in options),
                taken=settled(place),
                node=node,
            )
        )
    return place


def _check(options: Sequence[Any], legal: Mapping[Any, Any], side: str) -> None:
    if not 1 <= len(options) <= MAX_OPTIONS:
        raise InputError(f"A choice needs from 1 to {MAX_OPTIONS} options, as in options=[1, 2, 3].")
    if not isinstance(legal, Mapping) or any(option not in options for option in legal):
        raise InputError(f"`legal` says when options are open, as in legal={{{options[0]!r}: s.hp > 0}}.")
    if side not in ("a", "b"):
        raise InputError(
            f"A choice's side is 'a', who pursues the goal, or 'b', who opposes it: not {side!r}."
        )


def looked_at(sees: Sight) -> dict[str, Column]:
    seen = sees() if callable(sees) else sees
    if not isinstance(seen, Mapping) or not all(
        isinstance(name, str) and name.isidentifier() and name == name.casefold() and name != DIE
        for name in seen
    ):
        raise InputError('`sees` names what the character knows, in lower case, as in sees={"my_hp": s.hp}.')
    return {name: Column(settled(value), lift(value)._is_flag) for name, value in seen.items()}


def _flag_name(option: Any) -> str:
    return "may_" + re.sub(r"\W", "_", str(option).casefold())


def _is_timely(record: Record, node: Node) -> bool:
    """Whether it follows from the step's number alone, which the solver knows without carrying it."""
    if node is record.clock:
        return not node.is_constant  # in `start` the clock is the same node as any other 0
    met, waiting = {node}, [node]
    while waiting:  # it stops at the first other source, since most values have a whole step behind them
        each = waiting.pop()
        if each.op in (Op.GIVEN, Op.ROLL, Op.DECIDE) and each is not record.clock:
            return False
        waiting += [arg for arg in each.args if arg not in met]
        met.update(each.args)
    return record.clock in met and not record.clock.is_constant


def _opened(record: Record, seen: Sequence[Node], count: int) -> Node:
    if record.mask is record.false:
        return record.false
    args = dict.fromkeys(node for node in (record.mask, *seen) if not node.is_constant)
    return record.node(Op.DECIDE, tuple(args), 0, count - 1, detail=len(record.decisions))


def _look_up(index: Any, values: Sequence[int]) -> Column:
    return Column(current().look_up(lift(index)._node, 0, values))
