"""Lists a scenario's parameters, for `describe`, reports, sliders and sensitivity."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from montecarlo.params.fields import fields_of
from montecarlo.params.model import Params
from montecarlo.params.names import NameTable


@dataclass(frozen=True)
class Parameter:
    """One value that an override can set."""

    key: str
    # None when it is left to follow others, or is not in use.
    value: Any
    # What the rules use: the value, or else what it derives to.
    in_force: Any
    # Its value in a scenario with nothing set; None where that scenario lacks it.
    default: Any
    meaning: str
    unit: str
    # "", "switch", "assumed" or "limit".
    kind: str
    choices: tuple[Any, ...]
    low: float | None
    high: float | None
    # The plain types that it takes.
    types: tuple[Any, ...]
    # The keys of the values given outright that stop following it.
    masked_by: tuple[str, ...]

    @property
    def is_assumed(self) -> bool:
        """Whether the rules use an assumed value here."""
        return self.kind == "assumed" and self.in_force is not None


_RECENT: deque[tuple[Params, list[Parameter]]] = deque(maxlen=8)


def parameters(group: Params) -> list[Parameter]:
    """Every plain parameter, in order, with keys such as "a.weapon.skill" and "route.1.hexes"."""
    found = next((listed for each, listed in tuple(_RECENT) if each is group), None)
    if found is None:
        found = list(_walk(group, group, None, "", ""))
        # What a user's own class derives may hang on a variable that changes.
        if type(group).__module__.startswith("montecarlo."):
            _RECENT.append((group, found))
    return list(found)


def _walk(root: Params, group: Params, default: Any, prefix: str, outer_kind: str) -> Iterator[Parameter]:
    derived = group.derived(root)
    for field in fields_of(type(group)).values():
        if not field.is_setting or (group._is_one_of and getattr(group, field.name) is None):
            continue
        value, kind = getattr(group, field.name), field.kind or outer_kind
        usual = getattr(default, field.name, field.default)
        for key, part, usual_part in _parts(prefix + field.name, value, usual):
            if isinstance(part, Params):
                inner = _walk(root, part, usual_part, f"{key}.", kind)
                # A table's entries have many optional columns, and most are blank.
                yield from (
                    each for each in inner if each.in_force is not None or not isinstance(value, NameTable)
                )
                continue
            names = value_at(root, field.names_from) if field.names_from else ()
            yield Parameter(
                key=key,
                value=part,
                in_force=derived.get(field.name) if part is None else part,
                default=usual_part,
                meaning=field.meaning,
                unit=field.unit,
                kind=kind,
                choices=tuple(names) or field.choices or ((False, True) if isinstance(part, bool) else ()),
                low=field.low,
                high=field.high,
                types=field.leaves,
                masked_by=tuple(prefix + name for name in masks_of(group, field.name)),
            )


def masks_of(group: Params, name: str) -> list[str]:
    """The group's values that would follow this one, but are given outright."""
    follows = group.derived_from
    return [each for each in follows if name in follows[each] and getattr(group, each) is not None]


def _parts(key: str, value: Any, usual: Any) -> Iterator[tuple[str, Any, Any]]:
    if isinstance(value, NameTable) and value:
        for name, entry in value.items():
            yield f"{key}.{name}", entry, usual.get(name) if isinstance(usual, NameTable) else None
    elif isinstance(value, tuple | list) and any(isinstance(item, Params) for item in value):
        for index, item in enumerate(value):
            listed = isinstance(usual, tuple | list)
            yield (
                f"{key}.{index + 1}",
                item,
                (usual[index] if index < len(usual) else None) if listed else usual,
            )
    else:
        yield key, value, usual


def value_at(group: Any, key: str) -> Any:
    """The value under a key, spelt as `parameters` spells it."""
    head, _, rest = key.partition(".")
    if isinstance(group, NameTable):
        head, rest = (key, "") if key in group else (head, rest)
        value = group[head]
    else:
        value = group[int(head) - 1] if isinstance(group, tuple | list) else getattr(group, head)
    return value_at(value, rest) if rest else value
