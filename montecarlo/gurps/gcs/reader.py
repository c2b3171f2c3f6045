"""Reads a GCS sheet into a `Character` at full HP and FP.

Wherever it can, a number is kept as an offset from what the rules derive, so that it follows overrides.
"""

import math
import re
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from montecarlo.dice import Dice
from montecarlo.disk import read_text
from montecarlo.errors import InputError, under_key
from montecarlo.gurps.character.character import Character, Stats, Weapon
from montecarlo.gurps.character.levels import MAX_LEVEL, RelativeLevel
from montecarlo.gurps.gcs import dependencies, gear
from montecarlo.gurps.gcs.abilities import minor_traits, read_skills, read_traits, trait_rows
from montecarlo.gurps.gcs.attacks import Attack, as_weapon, choose, choose_parry, read_attacks, scores_of
from montecarlo.gurps.gcs.document import MAX_BYTES, JsonObject, Row, is_equipped, parse_sheet, walk
from montecarlo.gurps.gcs.summary import Remarks, SheetSummary, some_of

_PRIMARY = ("st", "dx", "iq", "ht")
_NEWEST_VERSION = 5
_HEAVIEST = 4
_PUNCH = Weapon(name="bare hands", skill=RelativeLevel("dx", 0), reach=0)
_NAME = re.compile(r"(?P<file>.*?\.gcs)(?:\s*#(?P<weapon>.*))?", re.IGNORECASE | re.DOTALL)


def build(sheet: JsonObject, file_name: str, weapon: str, remarks: Remarks) -> Character:
    attributes = {row.text("attr_id"): row.child("calc") for row in sheet.rows("attributes") if "calc" in row}
    if not any(name in attributes for name in _PRIMARY):
        raise InputError("This sheet has no computed ST, DX, IQ or HT: open and save it in a current GCS.")
    items = walk(sheet.rows("equipment"), is_active=is_equipped)
    skills, spells = walk(sheet.rows("skills")), walk(sheet.rows("spells"))
    traits = trait_rows(sheet, items + skills + spells)
    in_use = [row for row in traits + items + skills + spells if row.in_use]
    builder = _Builder(sheet, attributes, remarks, Character(), in_use)
    builder.read_profile(file_name)
    builder.read_attributes()
    builder.read_strength()
    builder.read_load_and_skills()
    builder.change(traits=read_traits(traits, remarks), minor_traits=minor_traits(traits))
    builder.read_fighting(items, traits, skills, weapon)
    builder.list_the_rest(spells)
    builder.change(from_sheet=remarks.caveats(builder.him))
    return builder.him


@dataclass
class _Builder:
    sheet: JsonObject
    attributes: dict[str, JsonObject]
    remarks: Remarks
    him: Character
    in_use: list[Row]

    @property
    def calc(self) -> JsonObject:
        return self.sheet.child("calc")

    @property
    def stats(self) -> Stats:
        return Stats(self.him)

    def change(self, **changes: Any) -> None:
        self.him = self.him.replace(changes)

    def score(self, name: str, default: float) -> float:
        return max(0, self.attributes[name].number("value")) if name in self.attributes else default

    def read_profile(self, file_name: str) -> None:
        profile, in_use = self.sheet.child("profile"), self.in_use
        if not profile.text("name"):
            self.remarks.default("name", file_name, "the sheet has none, so it is the file's")
        dr, dr_bonus = gear.torso_dr(self.sheet, in_use, self.remarks)
        self.change(
            name=profile.text("name") or file_name,
            sm=int(profile.number("SM") + sum(row.attribute_bonus("sm") for row in in_use)),
            dr=dr,
            dr_bonus=dr_bonus,
        )
        gear.doubt_limited_dr(self.him.name, self.him.dr, in_use, self.remarks)
        self.remarks.default("height", f"{self.stats.height:.3g} yd", "it follows their SM")
        self.remarks.default("footwear", self.him.footwear, "a sheet does not say")
        if profile.text("height"):
            self.remarks.ignore("height, which GCS may make up", profile.text("height"))

    def read_attributes(self) -> None:
        for name in _PRIMARY:
            self.change(**{name: int(self.score(name, getattr(self.him, name)))})
            if name not in self.attributes:
                self.remarks.default(name, getattr(self.him, name), "the sheet has none")
                self.remarks.doubt(self.him.name, f"It has no {name.upper()}: set {name}.", key=name)
        for name in ("per", "hp", "basic_speed", "basic_move"):
            derived = self.him.st if name == "hp" else getattr(self.stats, name)
            score = self.score(name, derived)
            self.change(bought={name: (score if name == "basic_speed" else int(score)) - derived})
            if name not in self.attributes or (name == "hp" and score < 1):
                self.remarks.default(name, getattr(self.stats, name), "the sheet has none")
        if fp := int(self.score("fp", 0)):
            self.change(bought={"fp": fp - self.him.ht})
        else:
            self.change(fp=0)
            self.remarks.note("They have no FP, so they never tire.", "fatigue", "fp")
        for name in ("hp", "fp"):
            pool = self.attributes.get(name, JsonObject({}))
            if (now := pool.number("current", pool.number("value"))) != pool.number("value"):
                self.remarks.ignore(
                    "their present state, as they start rested", f"{now:g} {name.upper()}", "all"
                )
        rested = self.score("move", self.stats.basic_move + self.calc.number("move_bonus"))
        move = self.at_full_pools("Move", self.calc.first_number("move"), int(rested))
        self.change(bought={"basic_move": int(move) - math.floor(self.stats.basic_speed)})
        if move < 1:
            self.remarks.notes.append("The sheet's Move is 0, but these rules give everyone Move 1 at least.")

    def at_full_pools(self, what: str, on_sheet: float, rested: float) -> float:
        """Halving rounds, and so cannot be reversed: `rested` is the value worked out afresh."""
        pools = [pool for pool in self.attributes.values() if "current" in pool]
        pools += [self.attributes.get(name, JsonObject({})) for name in ("hp", "fp")]
        spent = any(pool.number("current") < max(pool.number("value"), 1) for pool in pools)
        # The margin is for a Lift that was rounded in kilograms.
        if not spent or on_sheet >= rested * 0.9:
            return on_sheet
        self.remarks.note(
            f"The sheet cuts {what} to {on_sheet:g} for low or absent HP or FP. In full it is {rested:g}."
        )
        return rested

    def read_strength(self) -> None:
        st = self.him.st
        for name in ("lifting_st", "striking_st"):
            self.change(bought={name: int(self.score(name, st) + self.calc.number(f"{name}_bonus")) - st})
        lift = self.at_full_pools(
            "Basic Lift", gear.pounds(self.sheet, self.calc, "basic_lift"), self._rested_lift()
        )
        if not math.isclose(lift, self.stats.basic_lift):
            self.change(basic_lift=lift)
            self.remarks.notes.append("Their Basic Lift is not the basic rule's, so it will not follow ST.")
        thrust, swing = self._dice("thrust"), self._dice("swing")
        if (thrust, swing) != (self.stats.thrust, self.stats.swing):
            self.change(thrust=thrust, swing=swing)
            self.remarks.notes.append(
                "Their thrust and swing are not the basic table's, so they will not follow ST."
            )

        dependencies.limit_strength(self.sheet, self.stats, self.remarks)

    def _rested_lift(self) -> float:
        settings, st = self.sheet.child("settings"), self.him.st + self.him.bought.lifting_st
        named = settings.text("damage_progression") == "knowing_your_own_strength"
        if not (named or settings.flag("use_know_your_own_strength")) or not 1 <= st <= 200:
            return self.stats.basic_lift
        # Under Knowing Your Own Strength, each 10 of ST lifts ten times as much.
        tens = max(0, st // 10 - 1)
        return float(round(2 * 10 ** (st / 10 - tens), 1 if st <= 6 else 0) * 10**tens)

    def _dice(self, key: str) -> Dice:
        try:
            return Dice(self.calc.text(key))
        except InputError:
            raise self.calc.damaged(key, "dice") from None

    def read_load_and_skills(self) -> None:
        load, lift = gear.load(self.sheet), self.stats.basic_lift
        overloaded = _encumbrance(load, lift) > _HEAVIEST
        self.change(load=load, encumbrance=_HEAVIEST if overloaded else None)
        if overloaded:
            self.remarks.note(
                f"Their load of {load:,g} lb is more than they can carry. As on the sheet, it counts as "
                "extra-heavy; to lighten it, set encumbrance.",
                key="encumbrance",
            )
        hampering = gear.load(self.sheet, for_skills=True)
        taken, rested = (
            min(_encumbrance(hampering, basic_lift), _HEAVIEST)
            for basic_lift in (gear.pounds(self.sheet, self.calc, "basic_lift"), lift)
        )
        self.change(skills=read_skills(self.sheet, scores_of(self.stats), (taken, rested), self.remarks))

    def read_fighting(self, items: list[Row], traits: list[Row], skills: list[Row], wanted: str) -> None:
        db = gear.defence_bonus(items, self.remarks)
        self.change(shield={"db": db.counted})
        usual = math.floor(self.stats.basic_speed) + self.stats.rules.dodge_base
        rested = int(self.score("dodge", usual) + self.calc.number("dodge_bonus"))
        dodge = int(self.at_full_pools("Dodge", self.calc.first_number("dodge"), rested))
        self.change(bought={"dodge": dodge - usual - self.stats.defence_bonus})
        attacks = read_attacks(items + traits + skills, skills, self.stats)
        has_shield = bool(db.counted or db.uncounted)
        if chosen := choose(attacks, wanted, has_shield, self.remarks):
            self._arm(chosen, choose_parry(attacks, chosen, has_shield, self.remarks))
        else:
            self._leave_unarmed(had_attacks=bool(attacks))
        self.change(shield={"db": db.counted + db.uncounted})
        blocks = [(block, a.level) for a in attacks if a.owner.in_use and (block := a.defence("block"))]
        if blocks:
            block, skill = max(blocks)
            self._learn_to_block(block + db.uncounted, skill)

    def _leave_unarmed(self, *, had_attacks: bool) -> None:
        parry = int(self.calc.number("parry_bonus")) - self.stats.defence_bonus
        self.change(weapon=_PUNCH, bought={"parry": parry})
        self.remarks.default("weapon", "a punch at DX", "the sheet has no attack that the rules can use")
        text = "It has no attack that the rules can use, so in a fight they only punch."
        if had_attacks:
            self.remarks.doubt(self.him.name, text, "attack", "weapon.damage")
        else:
            self.remarks.note(text, "attack", "weapon.damage")

    def _arm(self, attack: Attack, guard: Attack) -> None:
        """He strikes with `attack` and parries with `guard`."""
        self.change(weapon=as_weapon(attack, self.stats, self.remarks))
        dependencies.limit_skill(attack, "weapon.skill", self.stats, self.remarks)
        dependencies.limit_damage(self.sheet, attack, self.in_use, self.stats, self.remarks)
        if guard is not attack:
            self.change(weapon={"can_parry": True, "parry_skill": guard.level})
            dependencies.limit_skill(guard, "weapon.parry_skill", self.stats, self.remarks)
        if (on_sheet := guard.defence("parry")) and (derived := self.stats.parry) is not None:
            self.change(bought={"parry": on_sheet - derived})

    def _learn_to_block(self, block: int, skill: int) -> None:
        self.change(shield={"skill": skill if abs(skill) <= MAX_LEVEL else None})
        derived = self.stats.block
        if derived is None:
            self.change(shield={"block": block})
        else:
            self.change(bought={"block": block - derived})

    def list_the_rest(self, spells: list[Row]) -> None:
        remarks = self.remarks
        for row in self.in_use:
            if row.switched_off:
                remarks.ignore("features switched off", row.name, "all")
        for row in spells:
            if row.name and not row.is_container:
                remarks.ignore("spells", row.name, "attack")
        for row in walk(self.sheet.rows("other_equipment")):
            if row.name and not row.is_container:
                remarks.ignore("equipment that they do not carry", row.name)
        if (version := self.sheet.number("version")) > _NEWEST_VERSION:
            text = f"Version {version:g} is newer than the newest known, {_NEWEST_VERSION}."
            remarks.doubt(self.him.name, f"{text} Check their numbers with `montecarlo describe`.")
        if self.sheet.unread:
            text = f"These fields are of an unknown form, and count as blank: {some_of(self.sheet.unread)}."
            remarks.doubt(self.him.name, text)


def _encumbrance(load: float, lift: float) -> int:
    return Stats(Character(basic_lift=lift)).level_for(load)


def names_a_sheet(text: str) -> bool:
    """Whether this is the name of a .gcs file, with or without a weapon after "#"."""
    return _NAME.fullmatch(text.strip()) is not None


def read_sheet(path: str | PathLike[str]) -> SheetSummary:
    """Read a GCS character at full HP and FP. "dai.gcs#Kick" chooses his weapon.

    The answer has `.character`, and displays what was read, defaulted and ignored.
    """
    text = fspath(path).strip()
    named = _NAME.fullmatch(text)
    file, weapon = (named["file"], named["weapon"] or "") if named else (text, "")
    content, remarks = read_text(file, MAX_BYTES), Remarks()
    with under_key(file):
        character = build(parse_sheet(content), Path(file).stem, weapon, remarks)
    return SheetSummary(character, Path(file).name, remarks)


def character_in(text: str) -> Character | None:
    """The character in the .gcs file that the text names, or None if it names no such file."""
    return read_sheet(text).character if names_a_sheet(text) else None
