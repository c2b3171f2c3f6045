"""What a sheet's character carries: its weight, his shield and his armour."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from montecarlo.gurps.character.damage import PIERCING, types_named
from montecarlo.gurps.gcs.document import JsonObject, Row
from montecarlo.gurps.gcs.summary import Remarks
from montecarlo.params.units import measure

_WEIGHT = re.compile(r"\+?(-?(?:[0-9]{1,3}(?:,[0-9]{3}){1,4}|[0-9]{0,15})(?:\.[0-9]+)?) ?([a-z#]*)")
_POUNDS_IN = {"lb": 1, "lbs": 1, "#": 1, "oz": 1 / 16, "tn": 2000, "t": 2000}
_KILOGRAMS_IN = {"kg": 1, "g": 1 / 1000}
_SIMPLE_POUNDS_IN_A_KILOGRAM = 2


def pounds(sheet: JsonObject, node: JsonObject, key: str) -> float:
    """A weight as GCS reckons it, with a kilogram as 2 lb unless the sheet says otherwise."""
    settings, weight = sheet.child("settings"), _WEIGHT.fullmatch(node.text(key).casefold())
    exact = settings.values.get("use_simple_metric_conversions") is False
    kilogram = measure("1 kg", "lb") if exact else _SIMPLE_POUNDS_IN_A_KILOGRAM
    sizes = _POUNDS_IN | {unit: size * kilogram for unit, size in _KILOGRAMS_IN.items()}
    unit = (weight and weight[2]) or settings.text("default_weight_units") or "lb"
    if weight is None or not weight[1].strip("-") or unit not in sizes:
        raise node.damaged(key, 'a weight such as "3 lb"')
    return round(float(weight[1].replace(",", "")) * sizes[unit], 6)


def load(sheet: JsonObject, *, for_skills: bool = False) -> float:
    """All that he carries, equipped or not. GCS has added up each container."""
    items = sheet.rows("equipment")
    total = sum(pounds(sheet, item.child("calc"), "extended_weight") for item in items)
    if for_skills:
        total -= sum(_ignored_for_skills(sheet, item) for item in items)
    return max(0.0, round(total, 6))


def _ignored_for_skills(sheet: JsonObject, item: JsonObject) -> float:
    """GCS records this on the item that is marked so, and not on the containers round it."""
    calc = item.child("calc")
    if "extended_weight_for_skills" in calc:
        return pounds(sheet, calc, "extended_weight") - pounds(sheet, calc, "extended_weight_for_skills")
    within = sum(_ignored_for_skills(sheet, child) for child in item.rows("children"))
    if not within:
        return 0
    # A bag of holding weighs less than what is in it.
    return min(within * item.number("quantity", 1), pounds(sheet, calc, "extended_weight"))


@dataclass(frozen=True)
class DefenceBonus:
    """A shield's DB. Some sheets count it in Dodge, Parry and Block, and others only mention it."""

    counted: int = 0
    uncounted: int = 0


def is_shield(item: Row) -> bool:
    blocks = any(weapon.child("calc").text("block")[:1].isdigit() for weapon in item.node.rows("weapons"))
    return blocks or _is_called_a_shield(item)


def _is_called_a_shield(item: Row) -> bool:
    labels = " ".join([item.name, *item.node.texts("tags"), *item.node.texts("categories")]).casefold()
    return bool(re.search(r"\b(shields?|buckler)\b", labels)) and "cloak" not in labels


def defence_bonus(gear: list[Row], remarks: Remarks) -> DefenceBonus:
    shields = [item for item in gear if item.in_use and is_shield(item)]
    counted = [(item.name, db) for item in shields if (db := int(item.attribute_bonus("dodge"))) > 0]
    if len(counted) > 1:
        names = " and ".join(name for name, _ in counted)
        remarks.note(f"It adds up the DB of {names}, and so does this.", "defence", "shield.db")
    unlisted = [item for item in shields if _is_called_a_shield(item) and not item.switched_off]
    name, mentioned = max(((i.name, _mentioned(i)) for i in unlisted), key=lambda s: s[1], default=("", 0))
    if counted or not mentioned:
        return DefenceBonus(counted=sum(db for _, db in counted))
    text = f"Its defences leave out the DB {mentioned} of their {name}. It is added here."
    remarks.note(text, "defence", "shield.db")
    return DefenceBonus(uncounted=mentioned)


def _mentioned(shield: Row) -> int:
    conditional = sum(
        amount
        for feature, amount in shield.bonuses("conditional_modifier")
        if re.search(r"dodge|\bDB\b|defen[cs]e bonus", feature.text("situation"), re.IGNORECASE)
    )
    noted = re.search(r"\bDB:? ?\+?([0-9])\b", shield.notes)
    return max(0, int(conditional)) or (int(noted[1]) if noted else 0)


def torso_dr(sheet: JsonObject, in_use: list[Row], remarks: Remarks) -> tuple[int, dict[str, int]]:
    """His DR against everything, and what is added to it against each type of damage."""
    dr, bonuses = 0.0, Counter[str]()
    for kind, amount in _dr_by_kind(sheet, in_use, remarks).items():
        names = re.split(r" ?[/,&] ?| and | or ", kind)
        known = [name for name in names if types_named(name)]
        if kind == "all":
            dr += amount
        elif amount and known != names:
            remarks.ignore("DR against one kind of damage", f"{amount:+g} against {kind!r}", "attack")
        for name in known:
            bonuses["pi" if types_named(name) == PIERCING else types_named(name)[0]] += int(amount)
    return max(0, int(dr)), {name: bonus for name, bonus in bonuses.items() if bonus}


def _dr_by_kind(sheet: JsonObject, in_use: list[Row], remarks: Remarks) -> Mapping[str, float]:
    """That of his torso or, if he has none, of the part that is most often hit."""
    settings = sheet.child("settings")
    body = settings.child("body_type" if "body_type" in settings else "hit_locations")
    parts = [part for part in body.rows("locations") if "dr" in part.child("calc")]
    if not parts:
        return _dr_of_features(in_use)
    part = max(parts, key=lambda p: (p.text("id") == "torso", not p.number("hit_penalty"), p.number("slots")))
    if part.text("id") != "torso":
        remarks.note(
            f"They have no torso, so their DR is that of the location {part.text('id')!r}.", "attack", "dr"
        )
    calc = part.child("calc")
    if not isinstance(calc.values["dr"], dict):
        return {"all": calc.number("dr")}
    found = defaultdict[str, float](float)
    for kind in calc.child("dr").values:
        found[kind.casefold()] += calc.child("dr").number(kind)
    return found


def doubt_limited_dr(who: str, dr: int, in_use: list[Row], remarks: Remarks) -> None:
    """GCS counts DR that is limited to cold, say, as if it stopped swords."""
    for row in in_use:
        limit = next((modifier for modifier in row.modifiers if modifier.name.startswith("Limited")), None)
        if limit and (share := min(dr, max(0, int(_dr_of_features([row])["all"])))):
            remarks.doubt(
                who,
                f"It gives them DR {dr}, but {share} of it is marked "
                f"{f'{limit.name} {limit.notes}'.strip()!r}. Against other attacks, set dr = {dr - share}.",
                "attack",
                "dr",
            )


def _dr_of_features(in_use: list[Row]) -> Mapping[str, float]:
    found = defaultdict[str, float](float)
    for feature, amount in (bonus for row in in_use for bonus in row.bonuses("dr_bonus")):
        if {"torso", "all"} & {feature.text("location"), *feature.texts("locations")}:
            found[feature.text("specialization").casefold() or "all"] += amount
    return found
