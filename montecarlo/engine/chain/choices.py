"""Choices inside scenes: their keys in the chain, and one form for a choice that several scenes share."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from montecarlo.engine.ir.record import Record
from montecarlo.engine.language.column import Column, Value
from montecarlo.engine.language.decisions import Sight, looked_at
from montecarlo.engine.language.roller import Roller, Tactics
from montecarlo.errors import under_key
from montecarlo.policy.policy import CHAIN_CLOCK, Policy

# A scene's choices also see the values of its state that are in a group of this name.
ALSO_SEEN = "also_seen"


class Form(NamedTuple):
    """How one scene offers a choice."""

    options: tuple[Any, ...]
    # The options that are not always legal, and whether each name in `sees` is a yes or no.
    limited: frozenset[Any]
    sees: dict[str, bool]


# For each key, its form in each scene so far, by the scene's number from 1.
Forms = dict[str, dict[int, Form]]


class Place(NamedTuple):
    """Where a scene stands in its chain."""

    number: int
    name: str
    # The step of the whole chain at which the scene takes its own first.
    first_step: int
    is_last: bool
    key_of: Callable[[str], str]
    forms: Forms


class SceneRoller(Roller):
    """A shared choice sees the `scene`, and 0 for what only other scenes show. Their options are illegal."""

    def __init__(
        self,
        record: Record,
        tactics: Tactics,
        place: Place,
        state: Mapping[str, Any],
        *,
        reusing: bool = False,
    ) -> None:
        super().__init__(record, tactics, reusing=reusing)
        self._place, self._state = place, state

    def again(self) -> Roller:
        return SceneRoller(self._record, self._tactics, self._place, self._state, reusing=True)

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
        found, place, record = self._tactics(key), self._place, self._record
        key, options = place.key_of(key), tuple(options) or found[1]
        if isinstance(found[0], Policy):
            with under_key(key):
                own, limits = looked_at(sees or {}), legal or {}
            for path, value in self._state.items():
                if path.startswith(f"{ALSO_SEEN}."):
                    own.setdefault(path.partition(".")[2], value)
            forms = place.forms.setdefault(key, {})
            form = Form(options, frozenset(limits), {name: each._is_flag for name, each in own.items()})
            forms.setdefault(place.number, form)
            seen: dict[str, Value] = dict(own)
            if len(forms) > 1:
                flags = {name: is_flag for each in forms.values() for name, is_flag in each.sees.items()}
                seen = {name: own.get(name, False if is_flag else 0) for name, is_flag in flags.items()}
                seen["scene"] = place.number
                options = tuple(dict.fromkeys(option for each in forms.values() for option in each.options))
                legal = {
                    option: option in form.options and limits.get(option, True)
                    for option in options
                    if any(option in each.limited or option not in each.options for each in forms.values())
                }
            # A scene's own start is the step before its first.
            clock = Column(record.clock) + place.first_step - (not self._state)
            sees = seen | {CHAIN_CLOCK: clock}
        plain = Roller(record, lambda _: found, reusing=self._reusing)
        return plain.decide(key, options, sees=sees, legal=legal, side=side, who=who)
