"""Reads a parameter's type annotation: which values it allows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, BeforeValidator

from montecarlo.params.names import NameTable, fold
from montecarlo.params.tactic import TacticMark, as_tactic


@dataclass(frozen=True)
class FieldType:
    name: str
    default: Any
    choices: tuple[Any, ...]
    # The plain types within it, through unions, lists and tables.
    leaves: tuple[Any, ...]
    takes_list: bool
    takes_one: bool
    takes_none: bool
    is_table: bool
    # False for a record that the group keeps, which is no parameter.
    is_setting: bool
    # These six are what `param` was told.
    meaning: str
    unit: str
    kind: str
    names_from: str
    low: float | None
    high: float | None
    # Whether it has a validator of its own that sees the value as it was typed.
    reads_text: bool
    # Whether it takes a list of conditions in place of one value.
    is_tactic: bool

    @property
    def takes_number(self) -> bool:
        return bool(self.leaves) and set(self.leaves) <= {int, float}

    @property
    def takes_only_text(self) -> bool:
        return self.leaves == (str,) and not (self.choices or self.takes_list or self.is_table)

    @property
    def group(self) -> Any:
        """The parameter group that it holds one or more of, if any."""
        return next(
            (leaf for leaf in self.leaves if isinstance(leaf, type) and issubclass(leaf, BaseModel)), None
        )


@cache
def fields_of(model: type[BaseModel]) -> dict[str, FieldType]:
    """A group's parameters, by folded name."""
    found = {}
    for name, info in model.model_fields.items():
        tops = [top for top in _alternatives(info.annotation) if top is not NoneType]
        lists = [get_origin(top) in (tuple, list) for top in tops]
        inner = _leaves(info.annotation)
        marks = info.json_schema_extra if isinstance(info.json_schema_extra, dict) else {}
        default = None if info.is_required() else info.get_default(call_default_factory=True)
        is_tactic = any(isinstance(mark, TacticMark) for mark in info.metadata)
        found[fold(name)] = FieldType(
            name=name,
            default=as_tactic(default) if is_tactic else default,
            choices=tuple(
                choice for leaf in inner if get_origin(leaf) is Literal for choice in get_args(leaf)
            ),
            leaves=tuple(leaf for leaf in inner if get_origin(leaf) is not Literal and leaf is not NoneType),
            takes_list=any(lists),
            takes_one=not all(lists),
            takes_none=NoneType in _alternatives(info.annotation),
            is_table=any((get_origin(top) or top) in (NameTable, dict, Mapping) for top in tops),
            is_setting=bool(info.repr),
            meaning=info.description or "",
            unit=str(marks.get("unit", "")),
            kind=str(marks.get("kind", "")),
            names_from=str(marks.get("names_from", "")),
            low=next((bound.ge for bound in info.metadata if hasattr(bound, "ge")), None),
            high=next((bound.le for bound in info.metadata if hasattr(bound, "le")), None),
            reads_text=any(map(_has_validator, (info.annotation, *info.metadata))),
            is_tactic=is_tactic,
        )
    return found


def field_at(model: type[BaseModel], key: str) -> FieldType | None:
    """What a dotted key such as "a.2.weapon.name" holds, or None if it names nothing."""
    head, _, rest = key.partition(".")
    field = fields_of(model).get(fold(head))
    if field is None or not rest:
        return field
    head, _, deeper = rest.partition(".")
    if field.is_table or (field.takes_list and head.isdecimal()):
        if not deeper or not field.group:
            return replace(field, takes_list=False, takes_one=True, takes_none=False, is_table=False)
        rest = deeper
    return field_at(field.group, rest) if field.group else None


def _has_validator(annotation: Any) -> bool:
    return isinstance(annotation, BeforeValidator) or any(map(_has_validator, get_args(annotation)))


def _alternatives(annotation: Any) -> list[Any]:
    if get_origin(annotation) is Annotated:
        return _alternatives(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return [found for part in get_args(annotation) for found in _alternatives(part)]
    return [annotation]


def _leaves(annotation: Any) -> list[Any]:
    leaves = []
    for option in _alternatives(annotation):
        if get_origin(option) in (None, Literal):
            leaves.append(option)
        else:
            leaves += [leaf for part in get_args(option) if part is not ... for leaf in _leaves(part)]
    return leaves
