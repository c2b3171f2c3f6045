"""Chooses which of a scenario's parameters to show."""

from collections import Counter
from collections.abc import Iterable, Sequence

from montecarlo.errors import UnknownKeyError, suggest
from montecarlo.params.fields import field_at
from montecarlo.params.inventory import Parameter, parameters
from montecarlo.params.names import is_under
from montecarlo.policy.policy import Policy
from montecarlo.scenario import Scenario

FIRST_SHOWN = 12
_MAX_OWN, _MAX_OF_A_GROUP, _MAX_SWITCHES = 5, 3, 2
_KINDS = {"switch": "Switches: other readings of the text", "assumed": "Assumed numbers"}


def default_keys(scenario: Scenario) -> list[str]:
    """What the user has set, then the scenario's own keys, a few of each group, and a switch or two."""
    every = parameters(scenario)
    if len(every) <= FIRST_SHOWN:
        return [each.key for each in every]
    movable = [each for each in every if _is_movable(each) and each.kind != "limit"]
    changed = [each for each in movable if each.default is not None and each.value != each.default]
    main = scenario.main_parameters
    # A side that has become a list has other keys.
    if main and {each.key for each in every}.issuperset(main):
        return list(dict.fromkeys([*main, *(each.key for each in changed)]))[:FIRST_SHOWN]
    own = [each for each in movable if "." not in each.key]
    grouped = [each for each in movable if "." in each.key and not is_under(each.key, "rules")]
    # A value that the scenario's author set apart from the group's usual one is likely to matter.
    grouped.sort(key=lambda each: each.value == getattr(field_at(type(scenario), each.key), "default", None))
    switches = [each for each in movable if each.kind == "switch"]
    rules = [each for each in movable if is_under(each.key, "rules")] if not grouped else []
    ranked = [
        *changed[: FIRST_SHOWN // 2],
        *own[:_MAX_OWN],
        *_few_of_each_group(grouped),
        *switches[-_MAX_SWITCHES:],  # the scenario's own come after those that it inherits
        *(own + rules if not grouped else []),
    ]
    kept = list(dict.fromkeys(each.key for each in ranked))[:FIRST_SHOWN]
    return [each.key for each in sorted(every, key=_place) if each.key in kept]


def _place(each: Parameter) -> tuple[bool, bool]:
    return "." in each.key, is_under(each.key, "rules")


def _is_movable(each: Parameter) -> bool:
    return each.value is not None and (bool(each.choices) or isinstance(each.value, int | float | Policy))


def _few_of_each_group(ranked: Iterable[Parameter]) -> Iterable[Parameter]:
    seen: Counter[str] = Counter()
    for each in ranked:
        seen[group := each.key.partition(".")[0]] += 1
        if seen[group] <= _MAX_OF_A_GROUP:
            yield each


def named(every: Sequence[Parameter], keys: Iterable[str]) -> list[str]:
    """The parameters at or under each of these keys."""
    found = []
    for key in keys:
        if not (under := [each.key for each in every if is_under(each.key, key)]):
            known = {each.key.rsplit(".", depth)[0] for each in every for depth in range(4)}
            raise UnknownKeyError(f"There is no parameter {key!r}. {suggest(key, sorted(known))}")
        found += under
    return list(dict.fromkeys(found))


def groups(every: Sequence[Parameter]) -> dict[str, list[str]]:
    """The keys of each entry in the menu. Every parameter is in at least one."""
    found = {title: [each.key for each in every if each.kind == kind] for kind, title in _KINDS.items()}
    for each in sorted(every, key=_place):
        group = ".".join(each.key.split(".")[:-1][:2]) or "The scenario's own"
        found.setdefault(group, []).append(each.key)
    return {title: keys for title, keys in found.items() if keys}


def matching(every: Sequence[Parameter], query: str) -> list[str]:
    """The parameters with all these words in their key, and then those with them in their meaning."""
    words = _plain(query).split()

    def has_words(text: str) -> bool:
        return all(word in _plain(text) for word in words)

    found = [each for each in every if has_words(f"{each.key} {each.meaning} {each.kind}")]
    found.sort(key=lambda each: (not set(words) <= set(_plain(each.key).split()), not has_words(each.key)))
    return [each.key for each in found]


def _plain(text: str) -> str:
    return text.casefold().replace("_", " ").replace(".", " ")
