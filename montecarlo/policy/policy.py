"""A list of rules for one choice, of which the first that fits is used."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from montecarlo.errors import InputError, suggest, under_key
from montecarlo.policy.condition import Condition
from montecarlo.policy.table import LookUp, PolicyTable

MAX_RULES = 100
# Every choice sees these: the steps taken so far, and a fresh roll with which to mix tactics.
CLOCK, DIE = "steps", "d100"
# In a chain `steps` counts from the start of the scene, so a table of best tactics is timed by this.
CHAIN_CLOCK = "chain_steps"
_KEYS = ("when", "use", "table")
_EXAMPLE = 'as in [{ when = "fatigue >= 5", use = 3 }, 5]'


def written_option(option: Any) -> str:
    """As TOML."""
    return json.dumps("auto" if option is None else option, ensure_ascii=False)


@dataclass(frozen=True)
class Rule:
    # An option, or a table of them.
    use: Any
    when: Condition | None = None

    def written(self) -> Any:
        use = {"table": asdict(self.use)} if isinstance(self.use, PolicyTable) else {"use": self.use}
        if self.when:
            return {"when": self.when.text, **use}
        return use.get("use", use)

    def __str__(self) -> str:
        is_table = isinstance(self.use, PolicyTable)
        use = "a table" if is_table else written_option(self.use)
        return f"{{ when = {json.dumps(self.when.text)}, use = {use} }}" if self.when else use


class Situation(NamedTuple):
    """What a chooser faces. The values are all numpy arrays, or all columns."""

    options: Sequence[Any]
    seen: Mapping[str, Any]
    # For each option, whether it is open now.
    legal: Sequence[Any]
    look_up: LookUp

    def settled(self, place: Any) -> Any:
        """The place itself where that option is open; otherwise the nearest number, or the first name."""
        places = range(len(self.options))
        for wanted in [place] if isinstance(place, int) else places:
            order = sorted(places, key=lambda other: self._distance(wanted, other))
            found: Any = order[0]
            unsettled = np.logical_not(self.legal[found])
            for other in order[1:]:
                found = np.where(unsettled & self.legal[other], other, found) if _may(unsettled) else found
                unsettled = unsettled & np.logical_not(self.legal[other])
            place = found if isinstance(place, int) else np.where(place == wanted, found, place)
        return place

    def is_open(self, place: Any) -> Any:
        is_open: Any = True
        for other, legal in enumerate(self.legal):
            is_open = is_open & ((place != other) | legal)
        return is_open

    @property
    def is_numeric(self) -> bool:
        return all(type(option) in (int, float) for option in self.options)

    def _distance(self, wanted: int, other: int) -> float:
        return abs(self.options[wanted] - self.options[other]) if self.is_numeric else wanted != other


def _may(test: Any) -> bool:
    return test is not np.False_


@dataclass(frozen=True)
class Policy:
    """A tactic that may depend on what the character sees. Its last rule always fits."""

    rules: tuple[Rule, ...]
    # The solver is to try every option, and keep to the rules only where nothing does better.
    is_open: bool = False

    @classmethod
    def of(cls, tactic: Any) -> "Policy":
        return tactic if isinstance(tactic, Policy) else cls((Rule(tactic),))

    @classmethod
    def parse(cls, written: Sequence[Any], checked: Callable[[Any], Any]) -> "Policy":
        """From a list as a file holds it. `checked` validates one option."""
        if len(written) > MAX_RULES:
            raise InputError(f"A tactic is past the limit of {MAX_RULES} rules.")
        rules = []
        for number, item in enumerate(written, start=1):
            with under_key(f"rule {number}"):
                rules.append(_rule(item, checked))
            if number < len(written) and _always_fits(rules[-1]):
                raise InputError(
                    f"Rule {number} has no condition, so the rules after it would never be used. A tactic "
                    f"ends with its one plain value, {_EXAMPLE}."
                )
        if not rules or not _always_fits(rules[-1]):
            raise InputError(f"A tactic ends with a plain value, for when no condition fits, {_EXAMPLE}.")
        return cls(tuple(rules))

    @property
    def names(self) -> set[str]:
        """What it reads of what is seen."""
        names = {name for rule in self.rules if rule.when for name in rule.when.names}
        return names | {level.name for table in self.tables for level in table.levels}

    @property
    def uses(self) -> list[Any]:
        """The options that its rules name."""
        return [rule.use for rule in self.rules if not isinstance(rule.use, PolicyTable)]

    def check(self, options: Sequence[Any], seen: Collection[str], flags: Collection[str]) -> None:
        for rule in self.rules:
            if rule.when:
                rule.when.check(seen, flags)
        for use in self.uses:
            if use not in options:
                raise InputError(
                    f"{use!r} is not an option here. Choose from {', '.join(map(str, options))}."
                )
        if unseen := self.names - set(seen):
            raise InputError(
                f"This table of best tactics reads {min(unseen)!r}, which the choice does not see here. Find "
                "the best tactics again for this scenario."
            )

    def choice(self, situation: Situation) -> Any:
        """The place of the option taken. A name that is not open passes to the next rule."""
        options, chosen = situation.options, None
        for rule in reversed(self.rules):
            fits: Any = rule.when.holds(situation.seen) if rule.when else True
            if isinstance(rule.use, PolicyTable):
                entry = rule.use.entry(situation.seen, situation.look_up)
                known = [-1, *(options.index(use) if use in options else -1 for use in rule.use.options)]
                place = situation.look_up(entry, known)
                fits, place = fits & (place >= 0), np.maximum(place, 0)
            else:
                place = options.index(rule.use)
            if chosen is None or situation.is_numeric:
                place = situation.settled(place)
            else:
                fits = fits & situation.is_open(place)
            chosen = place if chosen is None else np.where(fits, place, chosen)
        return chosen

    def written(self) -> list[Any]:
        return [rule.written() for rule in self.rules]

    def simplest(self) -> Any:
        """The plain option, if that is all that it is."""
        return self.rules[0].use if len(self.rules) == 1 else self

    def __str__(self) -> str:
        return str(self.rules[0]) if len(self.rules) == 1 else f"[{', '.join(map(str, self.rules))}]"

    __repr__ = __str__

    @property
    def tables(self) -> list[PolicyTable]:
        return [rule.use for rule in self.rules if isinstance(rule.use, PolicyTable)]


def _always_fits(rule: Rule) -> bool:
    return rule.when is None and not isinstance(rule.use, PolicyTable)


def _rule(item: Any, checked: Callable[[Any], Any]) -> Rule:
    if not isinstance(item, Mapping):
        return Rule(checked(item))
    given = {str(key).strip().casefold(): value for key, value in item.items()}
    for key in sorted(given.keys() - set(_KEYS)):
        raise InputError(f"A rule has no {key!r}. {suggest(key, _KEYS[:2])}")
    if ("use" in given) == ("table" in given):
        raise InputError(f"A rule says what to `use`, {_EXAMPLE}.")
    if not isinstance(given.get("when", ""), str):
        raise InputError(f"A condition is text in quotes, {_EXAMPLE}.")
    use = checked(given["use"]) if "use" in given else PolicyTable.parse(given["table"])
    return Rule(use, Condition(given["when"]) if "when" in given else None)
