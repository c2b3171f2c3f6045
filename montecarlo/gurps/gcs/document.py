"""Parses a GCS file, and gives type-checked access to its JSON."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from montecarlo.errors import InputError
from montecarlo.gurps.character.caveats import WHAT_IS_READ

MAX_BYTES, MAX_DEPTH, MAX_ROWS = 16 * 2**20, 50, 5000
_LARGEST_NUMBER, _LONGEST_TEXT = 1e15, 500
_RESAVE = "open and save it in a current GCS."
# Without these there is no character. Any other field that cannot be read is passed over, with a warning.
_VITAL = re.compile(
    r"attributes|traits|advantages|skills|equipment|calc|attributes\.\d+\.calc\.value"
    r"|calc\.(thrust|swing|basic_lift|move|dodge)(\.1)?"
)
_COMPARISONS: Mapping[str, Callable[[str, str], bool]] = {
    "is": str.__eq__,
    "contains": str.__contains__,
    "starts_with": str.startswith,
    "ends_with": str.endswith,
}
_OPPOSITES = {
    "is_not": "is",
    "does_not_contain": "contains",
    "does_not_start_with": "starts_with",
    "does_not_end_with": "ends_with",
}


@dataclass(frozen=True)
class JsonObject:
    """A JSON object. GCS leaves out what is zero, false or empty, so a missing key is no fault."""

    values: Mapping[str, Any]
    place: str = ""
    # The places that were passed over, in the whole sheet.
    unread: list[str] = field(default_factory=list, compare=False)

    def __contains__(self, key: str) -> bool:
        return self.values.get(key) is not None

    def child(self, key: str) -> "JsonObject":
        return JsonObject(self._get(key, dict, "a table") or {}, f"{self.place}{key}.", self.unread)

    def filled_from(self, replacements: Mapping[str, Any] | None) -> "JsonObject":
        """With its owner's values for @placeholders@, unless it has its own."""
        return JsonObject({"replacements": replacements, **self.values}, self.place, self.unread)

    def rows(self, key: str) -> list["JsonObject"]:
        rows = self._list(key)
        return [rows.child(number) for number in rows.values if number in rows]

    def texts(self, key: str) -> list[str]:
        texts = self._list(key)
        return [texts.text(number) for number in texts.values]

    def first_number(self, key: str) -> float:
        return self._list(key).required("1")

    def flag(self, key: str) -> bool:
        return bool(self._get(key, bool, "true or false"))

    def text(self, *keys: str) -> str:
        """The first of these that is there, on one line, with its @placeholders@ filled in."""
        filled = self.child("replacements")
        found = next((text for key in keys if (text := self._plain(key))), "")
        return re.sub(r"@([^@]+)@", lambda blank: filled._plain(blank[1]) or blank[0], found)[:_LONGEST_TEXT]

    def criterion(self, key: str) -> Callable[..., bool]:
        """A test of some texts. GCS writes it as {"compare", "qualifier"}, or as plain text for "is"."""
        if isinstance(self.values.get(key), dict):
            test = self.child(key).filled_from(self.child("replacements").values)
            compare, wanted = test.text("compare"), test.text("qualifier").casefold()
        else:
            wanted = self.text(key).casefold()
            compare = "is" if wanted else ""
        holds = _COMPARISONS.get(_OPPOSITES.get(compare, compare))
        return lambda *texts: (
            holds is None
            or any(holds(text.casefold(), wanted) for text in texts or ("",)) != (compare in _OPPOSITES)
        )

    def number(self, key: str, default: float = 0) -> float:
        if (value := self._get(key, (int, float, str), "a number")) is None:
            return default
        with suppress(ValueError, OverflowError):
            if abs(number := float(value)) < _LARGEST_NUMBER:
                return number
        self._pass_over(key, "a number of ordinary size")
        return default

    def required(self, key: str) -> float:
        if key not in self:
            raise self.damaged(key, "a number")
        return self.number(key)

    def damaged(self, key: str, wanted: str) -> InputError:
        return InputError(f"This sheet is damaged, for {self.place}{key} should be {wanted}: {_RESAVE}")

    def _plain(self, key: str) -> str:
        value = self._get(key, (str, int, float), "text")
        text = "" if value is None else str(value)[:_LONGEST_TEXT]
        return " ".join(text.encode(errors="replace").decode().split())

    def _list(self, key: str) -> "JsonObject":
        items = self._get(key, list, "a list") or []
        if len(items) > MAX_ROWS:
            raise _too_many_rows(f"{self.place}{key}")
        numbered = {str(number): item for number, item in enumerate(items, start=1)}
        return JsonObject(numbered, f"{self.place}{key}.", self.unread)

    def _get(self, key: str, kinds: Any, wanted: str) -> Any:
        if key in self and not isinstance(self.values[key], kinds):
            self._pass_over(key, wanted)
            return None
        return self.values.get(key)

    def _pass_over(self, key: str, wanted: str) -> None:
        if _VITAL.fullmatch(self.place + key):
            raise self.damaged(key, wanted)
        self.unread.append(self.place + key)


@dataclass(frozen=True)
class Row:
    """A trait, a skill, an item or a modifier. It is in use only if all that contains it is."""

    node: JsonObject
    in_use: bool

    @property
    def name(self) -> str:
        return self.node.text("name", "description")

    @property
    def notes(self) -> str:
        return self.node.child("calc").text("resolved_notes") or self.node.text("local_notes", "notes")

    @property
    def level(self) -> float | None:
        """None for a row that does not come in levels."""
        calc = self.node.child("calc")
        if "current_level" in calc:
            return calc.number("current_level")
        return self.node.number("levels") if "levels" in self.node or self.node.flag("can_level") else None

    @property
    def is_container(self) -> bool:
        # From version 5 a capital letter at the head of the id is all that marks an empty container.
        marked = self.node.text("type").endswith("_container") or re.match(
            "[TSEMF].{16}$", self.node.text("id")
        )
        return bool(marked) or "children" in self.node

    @property
    def modifiers(self) -> list["Row"]:
        rows = walk(self.node.rows("modifiers"), filled=self.node.child("replacements").values)
        return [row for row in rows if row.in_use]

    def bonuses(self, kind: str) -> Iterator[tuple[JsonObject, float]]:
        """Its features of one kind that are in force, its modifiers' too, each with its amount."""
        for row in (self, *self.modifiers):
            owner = self.node if row.node.flag("use_level_from_trait") else row.node
            level = owner.child("calc").number("current_level", owner.number("levels", owner.number("level")))
            for feature in row.node.rows("features"):
                if feature.text("type") == kind and not self._is_off(feature):
                    yield feature, feature.number("amount") * (level if feature.flag("per_level") else 1)

    @property
    def switched_off(self) -> list[JsonObject]:
        return list(filter(self._is_off, self._features()))

    @property
    def granted_traits(self) -> list[JsonObject]:
        """The traits that its features in force put on the sheet."""
        return [
            each.child("trait") for each in self._features() if "trait" in each and not self._is_off(each)
        ]

    def _features(self) -> list[JsonObject]:
        return [feature for row in (self, *self.modifiers) for feature in row.node.rows("features")]

    def _is_off(self, feature: JsonObject) -> bool:
        # The one switch of a trait or an item also works the features of its modifiers.
        return feature.flag("switchable") and not self.node.flag("switched_on")

    def attribute_bonus(self, attribute: str) -> float:
        bonuses = self.bonuses("attribute_bonus")
        return sum(amount for feature, amount in bonuses if feature.text("attribute") == attribute)


def walk(
    tops: list[JsonObject],
    *,
    is_active: Callable[[JsonObject], bool] = lambda _: True,
    filled: Mapping[str, Any] | None = None,
) -> list[Row]:
    """These rows and all within them, in the sheet's order. `filled` fills in their placeholders."""
    found: list[Row] = []

    def visit(nodes: list[JsonObject], in_use: bool, depth: int) -> None:
        for node in nodes:
            if depth > MAX_DEPTH:
                raise InputError(f"Its containers are nested past the limit of {MAX_DEPTH}.")
            if len(found) == MAX_ROWS:
                raise _too_many_rows(node.place.partition(".")[0])
            used = in_use and not node.flag("disabled") and is_active(node)
            found.append(Row(node.filled_from(filled), used))
            visit(node.rows("children"), used, depth + 1)

    visit(tops, True, 1)
    return found


def is_equipped(item: JsonObject) -> bool:
    # A quantity of 0 is left out, but so is the quantity of an older sheet's container.
    return item.flag("equipped") and item.number("quantity", default="children" in item) > 0


def _too_many_rows(where: str) -> InputError:
    return InputError(f"Its {where} has more rows than the limit of {MAX_ROWS:,}.")


def parse_sheet(text: str) -> JsonObject:
    """The JSON, if it is a character that carries GCS's computed values."""
    values = _parsed(text.strip())
    keys = set(values) if isinstance(values, dict) else set()
    if not keys & {"attributes", "profile", "ST"} or values.get("type", "character") != "character":
        raise InputError(f"This is not a GCS character sheet. {WHAT_IS_READ}")
    sheet = JsonObject(values)
    if "attributes" not in sheet or "calc" not in sheet:
        raise InputError(f"This sheet is of an old form that carries no computed values: {_RESAVE}")
    return sheet


def _parsed(text: str) -> Any:
    if not text:
        raise InputError("It is empty.")
    if text.startswith("<") and "<character" in text and "<gca" not in text.casefold():
        raise InputError(f"This sheet is of the old XML form, which carries no computed values: {_RESAVE}")
    if not text.startswith(("{", "[")):
        raise InputError(f"This is not a GCS sheet. {WHAT_IS_READ}")
    try:
        return json.loads(text)
    except RecursionError:
        raise InputError(f"It is nested far past the limit of {MAX_DEPTH} containers.") from None
    except ValueError as error:
        where = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(f"This is not a GCS sheet, or it is damaged: its JSON breaks off{where}.") from None
