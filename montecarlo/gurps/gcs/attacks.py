"""The ways in which a sheet's character can attack, and the choice of one."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from montecarlo.dice import Dice
from montecarlo.errors import InputError, UnknownNameError, suggest
from montecarlo.gurps.character.caveats import Topic
from montecarlo.gurps.character.character import Stats, Weapon
from montecarlo.gurps.character.damage import WOUNDING, Damage
from montecarlo.gurps.character.levels import MAX_LEVEL, RelativeLevel
from montecarlo.gurps.gcs.abilities import is_hampered, relative, skill_name
from montecarlo.gurps.gcs.document import MAX_ROWS, JsonObject, Row
from montecarlo.gurps.gcs.gear import is_shield
from montecarlo.gurps.gcs.summary import Remarks
from montecarlo.gurps.rolls import THREE_DICE
from montecarlo.params.names import fold

# After the type: a second effect, or a tag that leaves the injury as it is.
_RIDER = re.compile(
    r"(?<=[a-z+.-])(?:(?: \+ |, | plus ).+|(?: (?:inc|sur|dkb|dbk|nkb|tbb))+)$", re.IGNORECASE
)
_NOT_ALONE = re.compile(r"(follow[ -]?up|aura|explosi(on|ve))\b", re.IGNORECASE)
_CARRIES = re.compile(r"follow[ -]?up(:| [0-9])", re.IGNORECASE)
# A parry keeps blows off him, and so does distance.
_WORTH_OF_A_GUARD = 2
_MAX_YARDS = _MAX_TURNS = 100


@dataclass(frozen=True)
class Attack:
    """One usage of one weapon. `fault` says why the rules cannot use it."""

    name: str
    node: JsonObject
    owner: Row
    level: int
    damage: Damage | None
    fault: str
    # The skill behind its level, if any.
    skill: Row | None

    @property
    def written(self) -> str:
        return self.node.child("calc").text("damage")

    @property
    def ranged(self) -> bool:
        marked = self.node.text("type") == "ranged_weapon" or self.node.text("id").startswith("W")
        return marked or bool(self.node.text("range", "rate_of_fire"))

    @property
    def shots(self) -> str:
        return self.node.child("calc").text("shots") or self.node.text("shots")

    @property
    def is_thrown(self) -> bool:
        return self.ranged and (
            self.shots.startswith("T") or fold(self.node.text("usage")).startswith("throw")
        )

    @property
    def every(self) -> int:
        """The turns from one attack to the next, for a weapon that is loaded for each."""
        reload = re.fullmatch(r"[1T] ?\(([0-9]+)i?\)", self.shots)
        return min(1 + int(reload[1]), _MAX_TURNS) if reload and self.ranged else 1

    @property
    def st_base(self) -> str:
        """What GCS builds its damage on, such as "sw" or "thr"; "" if it is only dice."""
        return self.node.child("damage").text("st").removesuffix("none")

    @property
    def minimum_st(self) -> int:
        least = re.match(r"[0-9]{1,4}", self._strength)
        return int(least[0]) if least else 0

    @property
    def hands(self) -> int:
        """How many hold it: none for what is part of him."""
        if not self.owner.node.place.startswith("equipment"):
            return 0
        return 2 if set("†‡") & set(self._strength) else 1

    @property
    def hampered(self) -> bool:
        """Whether GCS takes encumbrance off its level."""
        return "F" in self.node.child("calc").text("parry") or bool(
            self.skill and is_hampered(self.skill.node)
        )

    @property
    def _strength(self) -> str:
        return self.node.child("calc").text("strength") or self.node.text("strength")

    def may_get(self, bonus: JsonObject, giver: Row) -> bool:
        """Whether a weapon bonus is for it. Only the name is tried, so this errs towards yes."""
        selection = bonus.text("selection_type")
        if selection == "this_weapon":
            return giver.node.place == self.owner.node.place
        named = self.owner if selection == "weapons_with_name" else self.skill
        return named is None or bonus.filled_from(giver.node.child("replacements").values).criterion("name")(
            named.name
        )

    def defence(self, kind: str) -> int | None:
        """The sheet's "parry" or "block" with it."""
        score = re.match(r"[0-9]{1,3}", self.node.child("calc").text(kind))
        return (int(score[0]) or None) if score and not self.ranged else None


def read_attacks(rows: list[Row], skills: list[Row], stats: Stats) -> list[Attack]:
    known = _known_skills(skills, stats)
    attacks: list[Attack] = []
    for row in rows:
        marked = any(_NOT_ALONE.match(modifier.name) for modifier in row.modifiers)
        for node in row.node.rows("weapons"):
            if len(attacks) == MAX_ROWS:
                raise InputError(f"It has more weapons than the limit of {MAX_ROWS:,}.")
            usage, (level, skill) = node.text("usage"), _level(node, row, known, stats)
            says_it_all = fold(row.name) in ("natural attacks", "", fold(usage))
            name = usage if usage and says_it_all else f"{row.name} ({usage})" if usage else row.name
            damage = _damage(node.child("calc").text("damage"))
            faults = {
                "weapons not in use": not row.in_use or node.flag("hide"),
                "follow-ups, auras and explosions": _is_no_blow(node, name, marked),
                "attacks whose damage no rule covers": damage is None,
                "attacks without a skill level": not 0 < level <= MAX_LEVEL,
            }
            fault = next((fault for fault, applies in faults.items() if applies), "")
            attacks.append(Attack(name, node, row, level, damage, fault, skill))
    return attacks


def _is_no_blow(weapon: JsonObject, name: str, marked: bool) -> bool:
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


@dataclass(frozen=True)
class _Skill:
    row: Row
    name: str
    specialty: str
    tags: list[str]
    level: int


def _known_skills(skills: list[Row], stats: Stats) -> list[_Skill]:
    levels = {fold(name): level for name, level in stats.character.skills.items()}
    return [
        _Skill(row, row.name, row.node.text("specialization"), row.node.texts("tags"), level)
        for row in skills
        if (level := levels.get(fold(skill_name(row.node)))) is not None
    ]


def _level(weapon: JsonObject, owner: Row, known: list[_Skill], stats: Stats) -> tuple[int, Row | None]:
    """The sheet's level, tied to the attribute behind the best of the weapon's defaults, and that skill."""
    scores = scores_of(stats)
    bases: list[tuple[float, str, Row | None]] = []
    for default in weapon.rows("defaults"):
        kind, modifier = default.text("type").casefold(), default.number("modifier")
        if kind == "skill":
            filled = default.filled_from(owner.node.child("replacements").values)
            name, specialty, tags = map(filled.criterion, ("name", "specialization", "tags"))
            bases += [
                (s.level + modifier, s.level.attribute if isinstance(s.level, RelativeLevel) else "", s.row)
                for s in known
                if name(s.name) and specialty(s.specialty) and tags(*s.tags)
            ]
        elif kind in (*scores, "10"):
            bases.append((scores.get(kind, 10) + modifier, kind, None))
    _, attribute, skill = max(bases, key=lambda base: base[:2], default=(0, "dx", None))
    return relative(int(weapon.child("calc").number("level")), attribute, scores), skill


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
        raise InputError(f"{first.name} ({first.written}) cannot be used: it is one of their {first.fault}.")
    chosen = max(usable, key=lambda attack: _rank(attack, has_shield), default=None)
    for attack in attacks:
        if attack is not chosen:
            level = f"skill {attack.level}, " if attack.level > 0 else ""
            # A weapon in his pack, or a second blow that he could choose, is no loss to a fight.
            topic: Topic | None = (
                "attack" if attack.fault and attack.owner.in_use and not attack.node.flag("hide") else None
            )
            remarks.ignore(
                attack.fault or "other attacks",
                f"{attack.name}: {level}{attack.written or 'no damage'}",
                topic,
            )
    if chosen and len(usable) > 1:
        text = f'They attack only with {chosen.name}. For another attack, put "#NAME" after the file.'
        remarks.note(text, "attack", "weapon.damage")
    return chosen


def choose_parry(attacks: list[Attack], chosen: Attack, has_shield: bool, remarks: Remarks) -> Attack:
    """What he parries with: the best that he has a hand for. Bare hands do not displace a weapon."""

    def parry(attack: Attack) -> int:
        return attack.defence("parry") or 0

    def is_at_hand(attack: Attack) -> bool:
        if attack.owner is chosen.owner:
            return attack.hands + has_shield <= 2
        if not attack.hands and chosen.hands and parry(chosen):
            return False
        return not chosen.ranged and chosen.hands + max(attack.hands, 1) + has_shield <= 2

    better = [
        attack
        for attack in attacks
        if parry(attack) > parry(chosen)
        and 0 < attack.level <= MAX_LEVEL
        and (attack.owner.in_use or attack.owner is chosen.owner)
        and not (attack.node.flag("hide") or is_shield(attack.owner))
    ]
    best = max(filter(is_at_hand, better), key=parry, default=chosen)
    if best is not chosen:
        remarks.note(f"They parry with {best.name}.", "defence", "weapon.parry_skill")
    for attack in better:
        if parry(attack) > parry(best):
            remarks.ignore(
                "parries with what they are not wielding", f"{attack.name} at {parry(attack)}", "defence"
            )
    return best


def _is_only_stowed(attack: Attack) -> bool:
    return not attack.owner.in_use and attack.damage is not None and 0 < attack.level <= MAX_LEVEL


def _named(attacks: list[Attack], wanted: str) -> list[Attack]:
    def words(text: str) -> set[str]:
        return set(re.findall(r"\w+", fold(text)))

    exact = [a for a in attacks if fold(wanted) in (fold(a.name), fold(a.owner.name))]
    found = exact or [a for a in attacks if words(wanted) and words(wanted) <= words(a.name)]
    if not found:
        raise UnknownNameError(
            f"They have no weapon {wanted!r}. {suggest(wanted, (a.name for a in attacks))}"
        )
    return found


def _rank(attack: Attack, has_shield: bool) -> tuple[bool, bool, float, int]:
    assert attack.damage is not None
    rolls, chances = THREE_DICE.odds()
    hits = chances[rolls <= attack.level].sum()
    dice = attack.damage.dice
    # Weak dice never do less than nothing, so their plain mean would sell them short.
    mean = dice.mean if dice.min >= 0 else dice.odds()[0].clip(0) @ dice.odds()[1]
    parries = attack.defence("parry") is not None and not is_shield(attack.owner)
    worth = hits * mean * WOUNDING[attack.damage.type] / attack.every
    worth *= _WORTH_OF_A_GUARD if parries or attack.ranged else 1
    return not attack.is_thrown, not (has_shield and attack.hands == 2), round(float(worth), 9), attack.level


def as_weapon(attack: Attack, stats: Stats, remarks: Remarks) -> Weapon:
    node = attack.node
    if rider := _RIDER.search(attack.written):
        remarks.ignore("what their weapon does besides", rider[0].strip(" +,"), "attack")
    if node.text("usage_notes"):
        remarks.ignore("what their weapon does besides", node.text("usage_notes"), "attack")
    for letter, kind in (("F", "fencing"), ("U", "unbalanced")):
        if re.fullmatch(rf"[0-9]+.*{letter}.*", node.child("calc").text("parry")):
            remarks.ignore("what their weapon does besides", f"the rules for {kind} weapons", "attack")
    if node.text("rate_of_fire") not in ("", "1"):
        remarks.ignore(
            "what their weapon does besides", f"rate of fire {node.text('rate_of_fire')}", "attack"
        )
    if attack.ranged and attack.every == 1 and attack.shots:
        remarks.ignore("what their weapon does besides", f"running out of shots ({attack.shots})", "attack")
    reaches = re.findall(r"[0-9]+", node.child("calc").text("reach") or node.text("reach"))
    return Weapon(
        name=attack.name,
        skill=attack.level,
        damage=_following_st(attack, stats, remarks),
        reach=min(max(map(int, reaches), default=0), _MAX_YARDS),
        can_parry=attack.defence("parry") is not None,
        ranged=attack.ranged,
        every=attack.every,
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
    remarks.notes.append(
        f"Their weapon's damage is not plain {base} plus a number, so it will not follow ST."
    )
    return attack.damage
