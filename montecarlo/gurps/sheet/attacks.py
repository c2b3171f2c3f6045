"""The ways in which a sheet's character can attack, and the choice of one."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from montecarlo.dice import Dice
from montecarlo.engine.names import fold
from montecarlo.errors import InputError, suggest
from montecarlo.gurps.character import Weapon
from montecarlo.gurps.damage import WOUNDING, Damage
from montecarlo.gurps.levels import MOST_LEVEL, RelativeLevel
from montecarlo.gurps.rolls import THREE_DICE
from montecarlo.gurps.sheet.abilities import relative, skill_name
from montecarlo.gurps.sheet.document import MOST_ROWS, Node, Row
from montecarlo.gurps.sheet.gear import is_shield
from montecarlo.gurps.sheet.reading import Remarks
from montecarlo.gurps.stats import Stats

# After the type: a second effect, or a tag that leaves the injury as it is.
_RIDER = re.compile(
    r"(?<=[a-z+.-])(?:(?: \+ |, | plus ).+|(?: (?:inc|sur|dkb|dbk|nkb|tbb))+)$", re.IGNORECASE
)
_NOT_ALONE = re.compile(r"(follow[ -]?up|aura|explosi(on|ve))\b", re.IGNORECASE)
_CARRIES = re.compile(r"follow[ -]?up(:| [0-9])", re.IGNORECASE)
_WORTH_OF_A_PARRY = 2
_MOST_YARDS = _MOST_TURNS = 100


@dataclass(frozen=True)
class Attack:
    """One usage of one weapon. `fault` says why the rules cannot use it."""

    name: str
    node: Node
    owner: Row
    level: int
    damage: Damage | None
    fault: str

    @property
    def written(self) -> str:
        return self.node.child("calc").text("damage")

    @property
    def ranged(self) -> bool:
        marked = self.node.text("type") == "ranged_weapon" or self.node.text("id").startswith("W")
        return marked or bool(self.node.text("range", "rate_of_fire"))

    def defence(self, kind: str) -> int | None:
        """The sheet's "parry" or "block" with it."""
        score = re.match(r"[0-9]{1,3}", self.node.child("calc").text(kind))
        return (int(score[0]) or None) if score and not self.ranged else None


def read_attacks(rows: list[Row], stats: Stats) -> list[Attack]:
    attacks: list[Attack] = []
    for row in rows:
        marked = any(_NOT_ALONE.match(modifier.name) for modifier in row.modifiers)
        for node in row.node.rows("weapons"):
            if len(attacks) == MOST_ROWS:
                raise InputError(f"It has more weapons than the limit of {MOST_ROWS:,}.")
            usage, level = node.text("usage"), _level(node, stats)
            says_it_all = fold(row.name) in ("natural attacks", "", fold(usage))
            name = usage if usage and says_it_all else f"{row.name} ({usage})" if usage else row.name
            damage = _damage(node.child("calc").text("damage"))
            faults = {
                "weapons not in use": not row.in_use or node.flag("hide"),
                "follow-ups, auras and explosions": _is_no_blow(node, name, marked),
                "attacks whose damage no rule covers": damage is None,
                "attacks without a skill level": not 0 < level <= MOST_LEVEL,
            }
            fault = next((fault for fault, applies in faults.items() if applies), "")
            attacks.append(Attack(name, node, row, level, damage, fault))
    return attacks


def _is_no_blow(weapon: Node, name: str, marked: bool) -> bool:
    """Sheets put "Follow-Up" on the bite that carries a poison as well as on the poison itself."""
    if _NOT_ALONE.match(weapon.text("usage")):
        return True
    carries = weapon.child("damage").text("st") not in ("", "none") or _CARRIES.match(
        weapon.text("usage_notes")
    )
    return not carries and bool(
        marked or _NOT_ALONE.match(weapon.text("usage_notes")) or "(follow" in fold(name)
    )


def _damage(written: str) -> Damage | None:
    try:
        damage = Damage.parse(_RIDER.sub("", written))
    except InputError:
        return None
    return None if damage.base else damage


def _level(weapon: Node, stats: Stats) -> int:
    """The sheet's level, tied to the attribute behind the best of the weapon's defaults."""
    scores, bases = scores_of(stats), []
    for default in weapon.rows("defaults"):
        kind = default.text("type").casefold()
        base = scores.get(kind, 10 if kind == "10" else None)
        if kind == "skill":
            base = stats.learned(skill_name(default))
            kind = base.attribute if isinstance(base, RelativeLevel) else ""
        if base is not None:
            bases.append((base + default.number("modifier"), kind))
    return relative(int(weapon.child("calc").number("level")), max(bases, default=(0, "dx"))[1], scores)


def scores_of(stats: Stats) -> Mapping[str, int]:
    him = stats.character
    return {"st": him.st, "dx": him.dx, "iq": him.iq, "ht": him.ht, "per": stats.per}


def choose(attacks: list[Attack], wanted: str, has_shield: bool, remarks: Remarks) -> Attack | None:
    """The best of those that `wanted` names, or of all. The others are listed as ignored."""
    named = _named(attacks, wanted) if wanted.strip() else attacks
    # Asking for a weapon by name takes it out of his pack.
    usable = [a for a in named if not a.fault or (wanted.strip() and _is_only_stowed(a))]
    if wanted.strip() and not usable:
        first = named[0]
        raise InputError(f"{first.name} ({first.written}) cannot be used: it is one of his {first.fault}.")
    chosen = max(usable, key=lambda attack: _rank(attack, has_shield), default=None)
    for attack in attacks:
        if attack is not chosen:
            level = f"skill {attack.level}, " if attack.level > 0 else ""
            remarks.ignore(
                attack.fault or "other attacks", f"{attack.name}: {level}{attack.written or 'no damage'}"
            )
    return chosen


def _is_only_stowed(attack: Attack) -> bool:
    return not attack.owner.in_use and attack.damage is not None and 0 < attack.level <= MOST_LEVEL


def _named(attacks: list[Attack], wanted: str) -> list[Attack]:
    def words(text: str) -> set[str]:
        return set(re.findall(r"\w+", fold(text)))

    exact = [a for a in attacks if fold(wanted) in (fold(a.name), fold(a.owner.name))]
    found = exact or [a for a in attacks if words(wanted) and words(wanted) <= words(a.name)]
    if not found:
        raise InputError(f"He has no weapon {wanted!r}. {suggest(wanted, (a.name for a in attacks))}")
    return found


def _rank(attack: Attack, has_shield: bool) -> tuple[bool, bool, float, int]:
    assert attack.damage is not None
    rolls, chances = THREE_DICE.odds()
    hits = chances[rolls <= attack.level].sum()
    dice = attack.damage.dice
    # Weak dice never do less than nothing, so their plain mean would sell them short.
    mean = dice.mean if dice.min >= 0 else dice.odds()[0].clip(0) @ dice.odds()[1]
    parries = attack.defence("parry") is not None and not is_shield(attack.owner)
    worth = hits * mean * WOUNDING[attack.damage.type] * (_WORTH_OF_A_PARRY if parries else 1)
    two_handed = bool(set("†‡") & set(attack.node.text("strength")))
    return not attack.ranged, not (has_shield and two_handed), round(float(worth), 9), attack.level


def as_weapon(attack: Attack, stats: Stats, remarks: Remarks) -> Weapon:
    node = attack.node
    if rider := _RIDER.search(attack.written):
        remarks.ignore("what his weapon does besides", rider[0].strip(" +,"))
    if node.text("usage_notes"):
        remarks.ignore("what his weapon does besides", node.text("usage_notes"))
    for letter, kind in (("F", "fencing"), ("U", "unbalanced")):
        if re.fullmatch(rf"[0-9]+.*{letter}.*", node.child("calc").text("parry")):
            remarks.ignore("what his weapon does besides", f"the rules for {kind} weapons")
    if node.text("rate_of_fire") not in ("", "1"):
        remarks.ignore("what his weapon does besides", f"rate of fire {node.text('rate_of_fire')}")
    reaches = re.findall(r"[0-9]+", node.child("calc").text("reach") or node.text("reach"))
    reload = re.fullmatch(r"[1T] ?\(([0-9]+)i?\)", node.child("calc").text("shots") or node.text("shots"))
    return Weapon(
        name=attack.name,
        skill=attack.level,
        damage=_following_st(attack, stats, remarks),
        reach=min(max(map(int, reaches), default=0), _MOST_YARDS),
        can_parry=attack.defence("parry") is not None,
        ranged=attack.ranged,
        every=min(1 + int(reload[1]), _MOST_TURNS) if reload and attack.ranged else 1,
    )


def _following_st(attack: Attack, stats: Stats, remarks: Remarks) -> Damage:
    """The sheet's damage as thrust or swing and something more, wherever it comes to the same."""
    assert attack.damage is not None
    recipe = attack.node.child("damage")
    base = recipe.text("st")
    if base not in ("thr", "sw") or attack.owner.node.number("rated_strength"):
        return attack.damage
    own, total = stats.swing if base == "sw" else stats.thrust, attack.damage.dice
    added = re.match(r"\+?[0-9]{1,2}d6?(?![0-9])", recipe.text("base"))
    dice = Dice(added[0].removeprefix("+") if added else 0)
    damage = replace(
        attack.damage, base="sw" if base == "sw" else "thr", dice=dice + (total.min - own.min - dice.min)
    )
    if damage.rolled_with(stats.thrust, stats.swing) == total:
        return damage
    remarks.notes.append(f"His weapon's damage is not plain {base} plus a number, so it will not follow ST.")
    return attack.damage
