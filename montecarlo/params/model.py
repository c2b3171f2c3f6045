"""`Params` and `param`: frozen, validated groups of parameters, and each parameter's metadata."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag, ValidationError, model_validator

from montecarlo.disk.spreadsheets import is_table_file
from montecarlo.errors import InputError
from montecarlo.params import overrides
from montecarlo.params.messages import HOUSE_RULES, MANY, ONE, as_input_error, shown

Group = TypeVar("Group", bound="Params")


def param(
    default: Any,
    meaning: str,
    *,
    unit: str = "",
    low: float | None = None,
    high: float | None = None,
    kind: str = "",
    names_from: str = "",
) -> Any:
    """Declare a parameter with what `describe` says of it. A default of `...` makes it required.

    `low` and `high` bound a number. `kind` is "switch" for wording that can be read more than one way,
    "assumed" for a number that the rule text does not give, and "limit" for a cut-off that is no rule.
    `names_from` is the key of a table whose names it takes, such as "rules.grounds".
    """
    if kind not in ("", "switch", "assumed", "limit"):
        raise InputError(f"A parameter's kind is 'switch', 'assumed' or 'limit', not {kind!r}.")
    marks: dict[str, Any] = {"unit": unit, "kind": kind, "names_from": names_from}
    return Field(default, description=meaning, ge=low, le=high, json_schema_extra=marks)


class Params(BaseModel):
    """A frozen group of parameters. A table given for a nested group merges into that group's default."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, validate_default=True, defer_build=True
    )

    # For each value that may be given outright, the parameters that it then stops following.
    derived_from: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    # For rules that a release lacked, the values that play as it did. Its manifests get these.
    _formerly: ClassVar[Mapping[str, Any]] = {}
    # Whether just one of its parameters is given, so that the others are not listed.
    _is_one_of: ClassVar[bool] = False

    if not TYPE_CHECKING:

        def __init__(self, /, **values: Any) -> None:
            try:
                super().__init__(**values)
            except ValidationError as error:
                raise as_input_error(error) from None

        # Nested groups must not come through here, or their errors would lose their keys.
        __init__.__pydantic_base_init__ = True

    @model_validator(mode="before")
    @classmethod
    def _merge_and_tidy(cls, given: Any) -> Any:
        return overrides.prepared(cls, given)

    @classmethod
    def from_text(cls, text: str) -> Any:
        """What a name or a path stands for where this group is expected: a group, a table or a list."""
        if is_table_file(text):
            from montecarlo.params.roster.reader import read_roster

            return read_roster(cls, text)
        if text.casefold().endswith(".toml"):
            raise InputError(f"{shown.repr(text)} will not do here. {HOUSE_RULES}")
        names = ", ".join(list(cls.model_fields)[:8]) + (" and so on" if len(cls.model_fields) > 8 else "")
        raise InputError(
            f"{shown.repr(text)} will not do: this takes a table of {names}, or a .csv or .xlsx roster."
        )

    def derived(self, scenario: Any) -> Mapping[str, Any]:
        """The values in force for the parameters that may be left to follow others."""
        return {}

    def replace(self, changes: Mapping[str, Any]) -> Self:
        """A copy with overrides such as `{"character.ht": 12}`. Tables merge; lists and names replace."""
        if hasattr(changes, "overrides_for"):
            raise InputError(HOUSE_RULES)
        if not isinstance(changes, Mapping):
            raise InputError(f"Overrides are a dict such as {{'pace': 3}}, not {changes!r}.")
        return of_layers(self, [changes])


class Countable(Params):
    """A character, who on a side or in a party may stand for several who are alike."""

    _is_countable: ClassVar[bool] = True

    name: str = param("", "The name that stories use")
    count: int = param(
        1, "How many of these there are, on a side or in a party", low=0, high=overrides.MAX_ITEMS
    )


def of_layers(base: "Group | type[Group]", layers: Iterable[Mapping[str, Any]]) -> Group:
    """Each set of overrides laid over the last, where only their sum has to be valid."""
    model = base if isinstance(base, type) else type(base)
    try:
        return model.model_validate(overrides.layered(base, layers))
    except ValidationError as error:
        raise as_input_error(error) from None


def _one_or_many(value: Any) -> str:
    return MANY if isinstance(value, list | tuple) else ONE


if TYPE_CHECKING:
    from typing import TypeAlias

    _Group = TypeVar("_Group")
    OneOrMany: TypeAlias = _Group | tuple[_Group, ...]
else:

    class OneOrMany:
        """`OneOrMany[Fighter]` takes one or a list. Each of a list starts from the parameter's default."""

        def __class_getitem__(cls, group: Any) -> Any:
            many = Annotated[tuple[group, ...], Field(min_length=1), Tag(MANY)]
            return Annotated[Annotated[group, Tag(ONE)] | many, Discriminator(_one_or_many)]


def members(group: "OneOrMany[_Group]") -> "tuple[_Group, ...]":
    """One or many, as a tuple."""
    return group if isinstance(group, tuple) else (group,)
