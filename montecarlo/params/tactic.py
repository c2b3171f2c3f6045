"""The type of a parameter that holds a choice: one option, or a list of conditions."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias, TypeVar

from pydantic import GetCoreSchemaHandler
from pydantic_core import CoreSchema, core_schema

from montecarlo.policy.policy import Policy


class TacticMark:
    """Lets a parameter take a policy too, each of whose options must suit the parameter."""

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        written = core_schema.plain_serializer_function_ser_schema(
            lambda value: value.written() if isinstance(value, Policy) else value
        )
        return core_schema.no_info_wrap_validator_function(_validated, handler(source), serialization=written)


def as_tactic(value: Any, option: Callable[[Any], Any] = lambda use: use) -> Any:
    """A policy for one rule or a list of them, and anything else as it is. `option` tidies each option."""
    if not isinstance(value, list | tuple | Mapping):
        return value
    return Policy.parse([value] if isinstance(value, Mapping) else value, option).simplest()


def _validated(value: Any, validate: Callable[[Any], Any]) -> Any:
    value = as_tactic(value)
    if not isinstance(value, Policy):
        return validate(value)
    for use in value.uses:
        validate(use)
    return value


if TYPE_CHECKING:
    _Option = TypeVar("_Option")
    Tactic: TypeAlias = _Option | Policy
else:

    class Tactic:
        """`Tactic[int]` takes a number, or rules such as `[{"when": "hp < 3", "use": 1}, 5]`.

        A rule reads it through `dice.decide`, and `best_tactics` can find its best value.
        """

        def __class_getitem__(cls, option: Any) -> Any:
            return Annotated[option, TacticMark()]
