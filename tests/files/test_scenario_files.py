import re

import pytest

import montecarlo as mc
from montecarlo.files import resolve_paths, scenario_toml
from montecarlo.files.catalog import scenario_class, scenario_classes
from montecarlo.params.inventory import parameters
from montecarlo.report.loader import read_study
from tests.files.writers import written

TEXT = """scenario = "gurps.march"
pace = 3
[character]
name = "José × 2"
load = "5 kg"
[[route]]
hexes = 4
"""
WANTED = {"pace": 3, "character.name": "José × 2", "character.load": "5 kg", "route": [{"hexes": 4}]}


def refusal(folder, text):
    with pytest.raises(mc.InputError) as raised:
        mc.load(written(folder, "my.toml", text))
    lines = str(raised.value).splitlines()
    assert all(line.startswith(f"{folder / 'my.toml'}: ") for line in lines)
    return "\n".join(lines)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings_and_line_ends(tmp_path, encoding, ending):
    path = written(tmp_path, "my.toml", TEXT.replace("\n", ending), encoding)
    assert mc.load(path) == mc.load("gurps.march", WANTED)


@pytest.mark.parametrize("name", ["×", "€", "Иван", "李雷", "ñ", "a\u00a0b"])
def test_short_utf8_is_never_taken_for_windows_1252(tmp_path, name):
    path = written(tmp_path, "my.toml", f'scenario="gurps.march"\ncharacter.name="{name}"')
    assert mc.load(path).character.name == name


@pytest.mark.parametrize(
    "text",
    [
        TEXT.replace("scenario", "Scenario").replace("gurps.march", "GURPS.March").replace("[ch", "[CH"),
        TEXT.replace(" = ", "\u00a0=\u00a0"),
        f"```toml\n{TEXT}```\n",
        f"format = 1\n{TEXT}",
    ],
)
def test_other_forms_of_the_same_file(tmp_path, text):
    assert mc.load(written(tmp_path, "my.toml", text)) == mc.load("gurps.march", WANTED)


def test_overrides_over_a_file_are_a_replace(tmp_path):
    path, changes = written(tmp_path, "my.toml", TEXT), {"character.ht": 9, "route.1.road": True}
    assert (
        mc.load(path, changes) == mc.load(path).replace(changes) == mc.load("gurps.march", WANTED | changes)
    )


def test_an_override_may_mend_a_file(tmp_path):
    assert mc.load(written(tmp_path, "my.toml", 'scenario = "gurps.march"\npace = 20'), {"pace": 2}).pace == 2


def test_a_masked_setting_warns_in_a_file_too(tmp_path):
    path = written(tmp_path, "my.toml", 'scenario = "gurps.march"\ncharacter = {load = 30, encumbrance = 0}')
    with pytest.warns(mc.InputWarning, match="character.load has no effect"):
        mc.load(path)


@pytest.mark.filterwarnings("ignore:.*What it leaves out")
def test_paths_are_relative_to_the_file(tmp_path):
    written(tmp_path, "people/party.csv", "name,ht\nAnn,13\n")
    text = "scenario = 'gurps.march'\ncharacter = '..\\people\\party.csv'\nenvironment = 'x.csv'"
    march = mc.load(written(tmp_path, "marches/my.toml", text))
    assert (march.character[0].ht, march.environment) == (13, "x.csv")
    resolved = resolve_paths(mc.gurps.Fight, {"a.2": "x.gcs", "a": {"name": "y.gcs"}}, tmp_path)
    assert resolved == {"a.2": str(tmp_path / "x.gcs"), "a": {"name": "y.gcs"}}


def test_all_faults_come_at_once_with_key_value_and_cure(tmp_path):
    message = refusal(tmp_path, 'scenario = "gurps.march"\npase = 3\n[character]\nht = "high"\nload = "2 ft"')
    assert "pase: There is no such parameter. Did you mean 'pace'?" in message
    assert "character.ht: 'high' will not do: it must be a whole number." in message
    assert "character.load: 'ft' in '2 ft' is no unit" in message


def test_every_mistyped_line_is_shown(tmp_path):
    message = refusal(tmp_path, "scenario = “gurps.march”\na = old ice\nb = True\nc = 5,25\nd = 1\nd = 2\n")
    hints = [
        "line 1.*straight quotes",
        "line 2.*in quotes",
        "line 3.*small",
        "line 4.*point",
        "line 6.*already",
    ]
    assert all(re.search(hint, message) for hint in hints)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "names no scenario"),
        ('scenario = "gurps.marhc"', "Did you mean 'gurps.march'"),
        ('format = 2\nscenario = "from the future"', "format 2"),
        ("format = true", "it must be 1"),
        ('name = "Gritty"\n[rules]', "These are house rules"),
        ('scenario = "gurps.march"\nroute = [', "Close every bracket"),
        ('scenario = "gurps.march"\n[route]\nhexes = 3', "double brackets"),
        ('scenario = "gurps.march"\ncharacter.load = inf', "finite"),
        ("\0s\0c", "line 1"),
    ],
)
def test_refusals(tmp_path, text, cause):
    assert cause in refusal(tmp_path, text)


# With every derived value given outright at once, some do mask others.
@pytest.mark.filterwarnings("ignore:Setting .* has no effect")
@pytest.mark.parametrize("name", scenario_classes())
def test_a_starting_file_loads_to_the_defaults_and_every_line_works(tmp_path, name):
    default = mc.load(name)
    text = scenario_toml(default, commented=True)
    assert mc.load(written(tmp_path, "as written.toml", text)) == default
    opened = mc.load(written(tmp_path, "opened.toml", re.sub(r"(?m)^#", "", text)))
    assert values_in_force(opened) == values_in_force(default)


def values_in_force(scenario):
    values = {each.key: each.in_force for each in parameters(scenario)}
    for key in [key for key, value in values.items() if isinstance(value, dict)]:
        values |= {f"{key}.{name}": entry for name, entry in values.pop(key).items()}
    return values


@pytest.mark.parametrize("commented", [False, True])
@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("gurps.march", {**WANTED, "character.name": 'a "b"\n\\ \x7f😀', "rules.terrains.St. Elmo": -2}),
        ("gurps.fight", {"a": [{"dr": 0}, {"skills.Hiking": 12}], "rules.grounds.lava": {"like": "mud"}}),
        ("shattered.skirmish", {"a": [{"spell": {}}, {"sidearm.damage": "2d4"}]}),
        ("adnd.melee", {"a.hp": "3d8", "b.damage": "1d12"}),
    ],
)
def test_a_scenario_comes_back_from_its_text(tmp_path, name, changes, commented):
    scenario = mc.load(name, changes)
    assert mc.load(written(tmp_path, "my.toml", scenario_toml(scenario, commented=commented))) == scenario


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("[character]\nht = 12\npace = 3", "character.pace: .* Move it up, to the top"),
        ("[[route]]\nhexes = 2\nHouse-rules = []", "route.1.House-rules: .* Move it up, to the top"),
        ("[rules]\nformat = 1", "rules.format: .* Move it up, to the top"),
        ("[character.weapon]\nht = 12", "character.weapon.ht: .* Move it up, .* heading of character"),
        ('[character]\npace = 3\nht = "x"', "(?s)Move it up.*'x' will not do"),
    ],
)
def test_a_key_under_the_wrong_heading_is_told_to_move_up(tmp_path, text, told):
    with pytest.raises(mc.InputError, match=told):
        mc.load(written(tmp_path, "my.toml", f'scenario = "gurps.march"\n{text}'))


def test_a_key_that_a_table_of_names_swallows_is_remarked(tmp_path):
    with pytest.warns(mc.InputWarning, match="'pace' is added to character.skills .* move it up"):
        mc.load(written(tmp_path, "my.toml", 'scenario = "gurps.march"\n[character.skills]\npace = 3'))


def test_the_name_of_house_rules_is_told_to_move_up(tmp_path):
    with pytest.raises(mc.InputError, match=r"rules\.name: .* Move it up"):
        mc.load("gurps.march", {"house_rules": written(tmp_path, "my.toml", '[rules]\nname = "Ours"')})


def test_a_label_for_the_variant_is_not_taken_for_a_misplaced_key(tmp_path):
    question = 'kind = "compare"\nvariant.pace = 3\nlabels = { base = "running", variant = "trotting" }'
    (file := tmp_path / "study.toml").write_text(f'scenario = "gurps.march"\n[[question]]\n{question}')
    assert read_study(file).questions[0].question.labels["variant"] == "trotting"  # a warning would raise


def test_each_built_in_is_found_by_its_name_alone():
    for name, each in scenario_classes().items():
        assert scenario_class(name) is scenario_class(name.upper().replace("_", "-")) is each
