"""What a parameter's annotation lets it hold."""

from dataclasses import dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel

from montecarlo.engine.names import fold


@dataclass(frozen=True)
class FieldType:
    name: str
    default: Any
    choices: tuple[Any, ...]
    # The plain types within it, through unions, lists and tables.
    leaves: tuple[Any, ...]
    takes_list: bool
    takes_one: bool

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
        found[fold(name)] = FieldType(
            name=name,
            default=None if info.is_required() else info.get_default(call_default_factory=True),
            choices=tuple(
                choice for leaf in inner if get_origin(leaf) is Literal for choice in get_args(leaf)
            ),
            leaves=tuple(leaf for leaf in inner if get_origin(leaf) is not Literal and leaf is not NoneType),
            takes_list=any(lists),
            takes_one=not all(lists),
        )
    return found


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
