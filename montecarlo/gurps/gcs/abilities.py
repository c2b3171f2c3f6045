"""A sheet's skills and traits."""

import re
from collections import Counter
from collections.abc import Mapping

from montecarlo.gurps.character.caveats import Topic
from montecarlo.gurps.character.character import SKILL_ATTRIBUTES
from montecarlo.gurps.character.levels import MAX_LEVEL, RelativeLevel
from montecarlo.gurps.character.traits import TRAITS, is_flight, split_name, tolerances, with_level
from montecarlo.gurps.gcs.document import JsonObject, Row, walk
from montecarlo.gurps.gcs.summary import PARTLY_USED, Remarks
from montecarlo.params.names import NameTable, fold

_WITH_GROUNDS = ("Terrain Adaptation", "Sure-Footed")
_KNOWN = re.compile(
    r"(?:(?:quirk|perk)s?[:,]? )?(?:{})(?: ?(?P<rest>[(,:].*| - .*))?".format(
        "|".join(f"({re.sub('[ -]', '[ ‐-–-]?', name)})" for name in TRAITS)
    ),
    re.IGNORECASE,
)
_GROUND_WORDS = re.compile(
    r"\b(ice|snow|sand|mud|slippery|uneven|water|naval|swamp|jungle|rubble|slopes?)\b", re.IGNORECASE
)
_MAX_WORDS_IN_A_GROUND = 2
_LONGEST_CHAIN_OF_GRANTS = 10
# These do nothing that is not in the sheet's numbers.
_ALL_IN_HIS_NUMBERS = re.compile(
    r"natural attacks|(lifting|striking) st|enhanced (dodge|parry|block)|damage resistance"
    r"|(increased|decreased|extra|fewer|reduced) (strength|dexterity|intelligence|health|will|perception"
    r"|basic speed|basic move|hit points|fatigue points)"
)
# The march asks whether he has these at all, and a default is not having them.
_MUST_BE_LEARNED = ("hiking", "survival")
_COUNTED_FEATURES = ("attribute_bonus", "dr_bonus", "skill_bonus", "weapon_bonus")


def relative(level: int, attribute: str, scores: Mapping[str, int]) -> int:
    """The level, tied to its attribute if he has that one. Will goes up and down with IQ."""
    attribute = "iq" if attribute == "will" else attribute
    if attribute not in scores or abs(level - scores[attribute]) > MAX_LEVEL // 2:
        return level
    return RelativeLevel(attribute, level - scores[attribute], scores[attribute])


def skill_name(node: JsonObject) -> str:
    specialty = node.text("specialization", "optional_specialization")
    return f"{node.text('name')} ({specialty})" if specialty else node.text("name")


def read_skills(
    sheet: JsonObject, scores: Mapping[str, int], encumbrance: tuple[int, int], remarks: Remarks
) -> NameTable[int]:
    """`encumbrance` is the level that the sheet took off his skills, then his level when he is rested."""
    best: dict[str, tuple[str, int]] = {}
    for row in walk(sheet.rows("skills")):
        node, name = row.node, skill_name(row.node)
        if row.is_container or not name:
            continue
        level = int(node.child("calc").number("level"))
        if "default" in node or node.text("type") == "technique":
            remarks.ignore("techniques", name, None if "weapons" in node else "attack")
        elif not 0 < level <= MAX_LEVEL or (fold(row.name) in _MUST_BE_LEARNED and _is_default(node)):
            remarks.ignore("skills without points or a level", name)
        else:
            level += _load_given_back(row, *encumbrance, remarks)
            if row.name in SKILL_ATTRIBUTES and row.name != "Climbing" and is_hampered(node):
                text = f"GCS takes encumbrance off their {name}. That is not redone for this load and ST."
                remarks.limit(text, "footing", "", "encumbrance", encumbrance[1])
            attribute = node.text("difficulty").casefold().partition("/")[0]
            if fold(name) not in best or level > best[fold(name)][1]:
                best[fold(name)] = name, relative(level, attribute, scores)
    return NameTable(best.values())


def is_hampered(skill: JsonObject) -> bool:
    return bool(skill.number("encumbrance_penalty_multiplier"))


def _is_default(skill: JsonObject) -> bool:
    return "defaulted_from" in skill and not skill.number("points")


def _load_given_back(skill: Row, taken: int, rested: int, remarks: Remarks) -> int:
    # The climbing rule takes encumbrance off for itself, and it must not count twice.
    levels = taken if fold(skill.name) == "climbing" else taken - rested
    given_back = int(levels * skill.node.number("encumbrance_penalty_multiplier"))
    if given_back and levels > taken - rested:
        remarks.note(
            f"Climbing is {given_back} above the sheet's level: the rules take off encumbrance later.",
            "footing",
        )
    return given_back


def trait_rows(sheet: JsonObject, others: list[Row]) -> list[Row]:
    """GCS saves a trait as switched on even while it bars it, or while what grants it is not in use."""
    is_strict = sheet.child("settings").flag("enforce_trait_prereqs")
    granted: set[str] = set()

    def is_active(trait: JsonObject) -> bool:
        if is_strict and trait.child("calc").text("unsatisfied_reason"):
            return False
        # One grant stands in for another of the same trait.
        names = {trait.child("granted_by").text("key"), trait.text("name")}
        return "granted_by" not in trait or bool(granted & names)

    # A granted trait may grant another.
    for _ in range(_LONGEST_CHAIN_OF_GRANTS):
        rows = walk(sheet.rows("traits" if "traits" in sheet else "advantages"), is_active=is_active)
        grants = [trait for row in rows + others if row.in_use for trait in row.granted_traits]
        found = {trait.text(key) for trait in grants for key in ("id", "name")} - {""}
        if found == granted:
            break
        granted = found
    return rows


def read_traits(rows: list[Row], remarks: Remarks) -> tuple[str, ...]:
    """The traits that rules use, then those that a house rule might. The rest are in his numbers already."""
    used, unused, levels = [], [], Counter[str]()
    for row in rows:
        if row.is_container or not row.name:
            continue
        if not row.in_use:
            remarks.ignore("traits switched off", row.name)
        elif levelled := with_level(row.name):
            levels[levelled[0]] += int(row.level) if row.level is not None else levelled[1]
        elif tolerances(row.name) or fold(row.name).startswith("injury tolerance"):
            kinds, rest = _tolerance_in_parts(row)
            used += kinds
            unused += rest
        elif split_name(row.name)[0] == "flight":
            flight = _with(row.name, [each.name for each in row.modifiers])
            used += ["Flight"] if is_flight(flight) else []
            unused += [] if is_flight(flight) else [flight]
        elif (names := _as_the_rules_name_it(row)) is not None:
            used += names
            if not names:
                remarks.ignore("traits that name no ground", row.name, "footing")
        elif "weapons" in row.node or any(amount for k in _COUNTED_FEATURES for _, amount in row.bonuses(k)):
            is_plain = _ALL_IN_HIS_NUMBERS.fullmatch(fold(row.name)) and not row.modifiers
            topic: Topic | None = None if is_plain else "all"
            remarks.ignore(PARTLY_USED, row.name, topic)
        else:
            unused.append(row.name)
    for name in unused:
        remarks.ignore("traits that no rule uses", name)
    used += [f"{name} {level}" for name, level in levels.items() if level > 0]
    return tuple(dict.fromkeys([*used, *unused]))


def minor_traits(rows: list[Row]) -> tuple[str, ...]:
    """Quirks and social traits. Older sheets have no tags, and show a quirk only by its cost."""

    def is_minor(row: Row) -> bool:
        tags = set(map(fold, row.node.texts("tags") + row.node.texts("categories")))
        return bool(tags & {"quirk", "social", "language"}) or row.node.child("calc").number("points") == -1

    return tuple(
        dict.fromkeys(row.name for row in rows if row.in_use and not row.is_container and is_minor(row))
    )


def _tolerance_in_parts(trait: Row) -> tuple[list[str], list[str]]:
    """The kinds that change wounds, and a name for the rest. GCS has them in its name, modifiers or notes."""
    modifiers = [each.name for each in trait.modifiers if not each.is_container]
    texts = (" ".join([trait.name, *modifiers]), trait.notes)
    kinds = next(filter(None, (tolerances(f"Injury Tolerance {text}") for text in texts)), [])
    others = [name for name in modifiers if not tolerances(name)]
    rest = [_with("Injury Tolerance" if kinds else trait.name, others)] if others or not kinds else []
    return [f"Injury Tolerance ({kind})" for kind in kinds], rest


def _with(name: str, modifiers: list[str]) -> str:
    return f"{name} ({', '.join(modifiers)})" if modifiers else name


def _as_the_rules_name_it(trait: Row) -> list[str] | None:
    """None if no rule uses it. A trait that suits several grounds gets a name for each."""
    generic = fold(trait.name) in ("quirk", "perk")
    known = _KNOWN.fullmatch(trait.notes if generic else trait.name)
    if known is None:
        return None
    name = next(name for name, matched in zip(TRAITS, known.groups(), strict=False) if matched)
    rest = known["rest"] or ""
    if name in _WITH_GROUNDS:
        return [f"{name} ({ground[0].upper()}{ground[1:]})" for ground in _grounds(trait, rest)]
    qualifiers = {fold(text).strip(" (),:") for text in (rest, *(row.name for row in trait.modifiers))}
    if qualifiers & {"very", fold(f"Very {name}")}:
        return [f"Very {name}"] if f"Very {name}" in TRAITS else None
    # A quirk such as "Fit, and vain of it" is not the advantage.
    return [name] if not rest or rest.startswith("(") else None


def _grounds(trait: Row, after_name: str) -> list[str]:
    """The grounds in its name or else its notes, or failing those in its modifiers."""
    for text in (after_name, trait.notes):
        text = re.sub(r"@[^@]*@|^terrain( type)?:", "", text, flags=re.IGNORECASE)
        parts = [part.strip(" .:-") for part in re.split(r"[(),;/&]|\band\b|\bor\b", text)]
        parts = [part for part in parts if part and fold(part) not in ("active", "native", "native terrain")]
        if all(len(part.split()) <= _MAX_WORDS_IN_A_GROUND for part in parts):
            if parts:
                return parts
        elif words := _GROUND_WORDS.findall(text):
            return words
    modifiers = " ".join(f"{modifier.name} {modifier.notes}" for modifier in trait.modifiers)
    return _GROUND_WORDS.findall(re.sub(r"@[^@]*@", "", modifiers))
