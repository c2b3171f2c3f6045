"""A sheet works wherever a character does, and a file that is no sheet is refused."""

import copy
import json
import random
import warnings

import pytest

import montecarlo as mc
from montecarlo.errors import InputError, InputWarning
from montecarlo.gurps import Character, March
from montecarlo.gurps.gcs import document
from montecarlo.gurps.gcs.reader import read_sheet
from montecarlo.gurps.scenarios.fight import Fight
from tests.gurps.gcs.files import bonus, item, save, sheet, shield, skill, sword


def chances(scenario):
    return mc.run(scenario, method="exact").summary()["estimate"].to_dict()


def test_a_sheet_marches_as_the_same_character_typed(tmp_path):
    path = save(tmp_path, sheet(traits=[{"name": "Fit"}], equipment=[item("Pack", "30 lb")]), "BRENNA.GCS")
    typed = March(character=Character(st=12, dx=13, ht=11, load=30, traits=("Fit",)))
    assert chances(March(character=path)) == chances(typed)
    assert chances(March(character=tmp_path / "BRENNA.GCS")) == chances(typed)
    hardier = March().replace({"character.ht": 15, "character": path})
    assert chances(hardier) == chances(typed.replace({"character.ht": 15})) != chances(typed)


def test_nothing_of_the_default_fighter_stays(tmp_path):
    path = save(tmp_path, sheet(scores={"dx": 10, "ht": 10}))
    fight = Fight().replace({"a": path, "b": [path, {}], "a.tactics.retreat": False})
    for him in (fight.a, fight.b[0]):
        assert (him.dx, him.ht, him.dr, him.weapon.skill, str(him.weapon.damage)) == (
            10,
            10,
            0,
            10,
            "thr-1 cr",
        )
    assert (fight.a.tactics.retreat, fight.b[1].dr) == (False, 2)


def test_a_dumped_sheet_comes_back_the_same_and_still_follows(tmp_path):
    fight = Fight(a=save(tmp_path, sheet(equipment=[sword()])))
    again = Fight(**json.loads(json.dumps(fight.model_dump(mode="json"))))
    assert again == fight
    assert again.replace({"a.dx": 14}).a.weapon.skill == 15


def test_an_override_that_the_sheet_masks_warns(tmp_path):
    march = March(character=save(tmp_path, sheet(equipment=[item("Statue", "400 lb")])), pace=1)
    with pytest.warns(InputWarning, match="encumbrance is given outright"):
        march.replace({"character.load": 0})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(tmp_path, encoding):
    text = json.dumps(sheet(profile={"name": "Þóra"}), ensure_ascii=False)
    assert read_sheet(save(tmp_path, text.encode(encoding))).character.name == "Þóra"


def nested(depth):
    row = {"name": "Fit"}
    for _ in range(depth):
        row = {"name": "Box", "children": [row]}
    return row


RESAVE = "open and save it in a current GCS"
REFUSED = {
    "xml": (b'<?xml version="1.0"?>\n<character version="5"></character>', RESAVE),
    "version 1": ({"type": "character", "version": 1, "profile": {}, "ST": 10}, RESAVE),
    "no calc": ({"type": "character", "version": 2, "attributes": [{"attr_id": "st", "adj": 1}]}, RESAVE),
    "empty": (b" ", "empty"),
    "picture": (b"\x89PNG\r\n\x1a\n\x00\xff", "not a GCS sheet"),
    "cut short": (json.dumps(sheet(), indent=1).encode()[:300], "at line"),
    "list": ([1, 2], "not a GCS character"),
    "library": ({"version": 5, "rows": []}, "not a GCS character"),
    "template": ({"type": "template", "profile": {}}, "not a GCS character"),
    "brackets": (b"[" * 100_000, "nested"),
    "containers": (sheet(traits=[nested(60)]), "limit of 50"),
    "rows": (sheet(skills=[{}] * 5001), "limit of 5,000"),
    "nan": (sheet(scores={"st": float("nan")}), r"attributes\.1\.calc\.value"),
    "huge st": (sheet(scores={"st": 10**6}), "st: .*at most 5,000"),
    "weight": (sheet(equipment=[item("Pack", "1,5 kg")]), r"equipment\.1\.calc\.extended_weight"),
    "dice": (sheet(calc={"swing": "AK-98"}), r"calc\.swing"),
    "no move": (sheet(calc={"move": []}), r"calc\.move"),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_refusals_name_the_file_and_the_cause(tmp_path, kind):
    content, cause = REFUSED[kind]
    with pytest.raises(InputError, match=rf"character: .*brenna\.gcs: .*{cause}"):
        March(character=save(tmp_path, content))


def test_missing_and_oversized_files(tmp_path):
    save(tmp_path, b" " * (document.MAX_BYTES + 1))
    (tmp_path / "folder.gcs").mkdir()
    for name, cause in [("brenna", "16.8 MB"), ("brena", "Did you mean '.*brenna"), ("folder", "a folder")]:
        with pytest.raises(InputError, match=cause):
            read_sheet(tmp_path / f"{name}.gcs")


def places(value):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    return [place for key in keys for place in [(value, key), *places(value[key])]]


def test_any_damage_gives_a_character_or_an_input_error(tmp_path):
    whole = sheet(
        traits=[{"name": "Sure-Footed", "modifiers": [{"name": "Ice"}], "features": bonus(1, "sm")}],
        skills=[skill("Climbing", 12, encumbrance_penalty_multiplier=1)],
        equipment=[sword(), shield("11", features=bonus(2, "dodge"))],
    )
    junk = [None, True, -1, 0, 0.5, 1e14, 10**400, "", "x", "\ud800", "9" * 600, [], [[]], [1], {}, {"a": {}}]
    luck, loaded = random.Random(6), 0
    for _ in range(200):
        damaged = copy.deepcopy(whole)
        holder, key = luck.choice(places(damaged))
        holder[key] = luck.choice(junk)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", InputWarning)
            try:
                loaded += bool(repr(read_sheet(save(tmp_path, damaged))).encode())
            except InputError:
                continue
    assert 50 < loaded < 200
