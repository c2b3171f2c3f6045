"""Small GCS files, written in the shape that GCS saves. Computed values are given, never worked out."""

import json

from montecarlo.gurps.character.character import Stats
from montecarlo.gurps.gcs.reader import read_sheet

SCORES = {
    "st": 12, "dx": 13, "iq": 10, "ht": 11, "will": 10, "per": 12, "basic_speed": 6, "basic_move": 6,
    "hp": 12, "fp": 11,
}  # fmt: skip
CALC = {
    "thrust": "1d-1", "swing": "1d+2", "basic_lift": "29 lb", "move": [6, 4, 3, 2, 1],
    "dodge": [9, 8, 7, 6, 5],
}  # fmt: skip


def sheet(*, scores=None, calc=None, dr=None, settings=None, **parts):
    """A score may be a pair of value and current value, or None for an attribute that is not there."""
    attributes = []
    for name, score in (SCORES | (scores or {})).items():
        if score is not None:
            value, current = score if isinstance(score, tuple) else (score, score)
            pool = {"current": current} if name in ("hp", "fp") else {}
            attributes.append({"attr_id": name, "calc": {"value": value, **pool}})
    locations = [
        {"id": "skull", "slots": 2, "hit_penalty": -7, "calc": {"dr": {"all": 9}}},
        {"id": "torso", "slots": 2, "calc": {"dr": dr or {"all": 0}}},
    ]
    return {
        "version": 5,
        "profile": {"name": "Brenna"},
        "settings": {"body_type": {"locations": locations}, **(settings or {})},
        "attributes": attributes,
        "calc": CALC | (calc or {}),
        **parts,
    }


def save(folder, content, name="brenna.gcs"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return str(path)


def read(folder, weapon="", **parts):
    """His stats, and the account of the reading on one line."""
    reading = read_sheet(save(folder, sheet(**parts)) + weapon)
    return Stats(reading.character), " ".join(repr(reading).split())


def item(name, weight="0 lb", **more):
    return {"description": name, "quantity": 1, "equipped": True, "calc": {"extended_weight": weight}, **more}


def attack(usage, level, damage, *, st=None, parry=None, block=None, **more):
    calc = {"level": level, "damage": damage, "parry": parry, "block": block}
    return {"usage": usage, "damage": {"st": st}, "reach": "1", "calc": calc, **more}


def skill(name, level, difficulty="dx/a", **more):
    return {"name": name, "difficulty": difficulty, "points": 2, "calc": {"level": level}, **more}


def bonus(amount, *attributes, **more):
    return [{"type": "attribute_bonus", "attribute": name, "amount": amount, **more} for name in attributes]


def sword(parry="10", **more):
    swung = attack("Swung", 14, "1d+3 cut", st="sw", parry=parry)
    thrust = attack("Thrust", 14, "1d cr", st="thr", parry=parry)
    return item("Broadsword", "3 lb", weapons=[thrust, swung], **more)


def shield(block, **more):
    bash = attack("Bash", 12, "1d-1 cr", st="thr", block=block)
    return item("Medium Shield", "15 lb", weapons=[bash], **more)
