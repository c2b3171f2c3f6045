"""The limits within which a sheet's numbers follow ST and load as they would in GCS."""

import re
from collections.abc import Sequence

from montecarlo.gurps.character.caveats import Source
from montecarlo.gurps.character.character import MAX_ATTRIBUTE, Stats, score
from montecarlo.gurps.character.damage import basic_damage
from montecarlo.gurps.gcs.attacks import Attack
from montecarlo.gurps.gcs.document import JsonObject, Row
from montecarlo.gurps.gcs.summary import Remarks

# GCS works out damage from at most this many times a weapon's minimum ST.
_TIMES_MINIMUM_ST = 3


def limit_strength(sheet: JsonObject, stats: Stats, remarks: Remarks) -> None:
    him, settings = stats.character, sheet.child("settings")
    if him.basic_lift is not None or settings.text("damage_progression") == "knowing_your_own_strength":
        text = "GCS would give them another Basic Lift at this ST. Set basic_lift."
        remarks.limit(text, "all", "basic_lift", "lifting_st", score(stats, "lifting_st"))
    for definition in settings.rows("attributes"):
        name, base = definition.text("id"), definition.text("base", "attribute_base")
        ours = name in ("hp", "fp", "per", "basic_speed", "basic_move")
        if ours and (base != "$st" if name == "hp" else re.search(r"\$st\b", base)):
            text = f"GCS bases their {name} on {base!r}, and that is not redone for this ST. Set {name}."
            remarks.limit(text, "all", name, "st", him.st)


def limit_skill(attack: Attack, key: str, stats: Stats, remarks: Remarks) -> None:
    """`key` is the parameter that holds his level with this attack."""
    is_gun = attack.ranged and not attack.st_base
    source: Source = "lifting_st" if is_gun else "striking_st"
    if least := attack.minimum_st:
        st = score(stats, source)
        text = f"GCS takes 1 off their skill for each point of ST under the {least} that {attack.name} needs."
        text += f" That is not redone for this ST. Set {key}."
        remarks.limit(text, "attack", key, source, min(st, least), st if st < least else MAX_ATTRIBUTE)
    if attack.hampered:
        text = f"GCS takes encumbrance off their skill with {attack.name}."
        text += f" That is not redone for this load and ST. Set {key}."
        remarks.limit(text, "attack", key, "encumbrance", stats.encumbrance)


def limit_damage(
    sheet: JsonObject, attack: Attack, in_use: Sequence[Row], stats: Stats, remarks: Remarks
) -> None:
    if not attack.st_base or attack.owner.node.number("rated_strength"):
        return
    him, st = stats.character, score(stats, "striking_st")
    settings, recipe = sheet.child("settings"), attack.node.child("damage")
    bonuses = [
        feature
        for row in (*in_use, attack.owner)
        for feature, _ in row.bonuses("weapon_bonus")
        if attack.may_get(feature, row)
    ]

    def limit(reason: str, low: int, high: int) -> None:
        text = f"GCS would give {attack.name} other damage at this ST, for {reason}. Set weapon.damage."
        remarks.limit(text, "attack", "weapon.damage", "striking_st", low, high)

    own_table = settings.text("damage_progression") not in ("", "basic_set") and him.thrust is None
    scaled = recipe.flag("leveled") or recipe.number("st_mul", 1) != 1
    if not him.weapon.damage.base or own_table or scaled or any(each.flag("percent") for each in bonuses):
        limit("there it is not the basic table's thrust or swing plus a number", st, st)
    elif recipe.number("modifier_per_die") or any(each.flag("per_die") for each in bonuses):
        limit("it has a bonus for each die", *_with_as_many_dice(st, swung=attack.st_base == "sw"))
    if most := _TIMES_MINIMUM_ST * attack.minimum_st:
        limit(f"it counts ST only up to {most}", st if st > most else -MAX_ATTRIBUTE, max(st, most))


def _with_as_many_dice(st: int, *, swung: bool) -> tuple[int, int]:
    def spread(st: int) -> int:
        dice = basic_damage(st)[swung]
        return dice.max - dice.min

    # No number of dice lasts for more than 20 points of ST.
    alike = [other for other in range(st - 20, st + 21) if spread(other) == spread(st)]
    return alike[0], alike[-1]
