import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from montecarlo.errors import InputError
from montecarlo.params.names import NameTable, fold
from montecarlo.params.units import measure, plain_number


# An inch is 2.54 cm and a pound 0.45359237 kg, by definition.
@pytest.mark.parametrize(
    ("text", "unit", "amount"),
    [
        ("10", "in", 10), ("10 in", "in", 10), ("10 IN.", "in", 10), ("25 cm", "in", 25 / 2.54),
        ("25,4cm", "in", 10), ("2 miles", "yd", 3520), ("1 1/2 ft", "in", 18), ("1-1/2 ft", "in", 18),
        ("1½ ft", "in", 18), ("½ mile", "ft", 2640), ("5' 6\"", "in", 66), ("5’6”", "in", 66),
        ("5'6''", "in", 66), ("5 ft, 6 in", "ft", 5.5), ("20 kg", "lb", 20 / 0.45359237),
        ("20 Kilograms", "lb", 20 / 0.45359237), ("1,234.5 lb", "lb", 1234.5), ("1,000,000 ft", "ft", 1e6),
        ("1 200 lb", "lb", 1200), ("0,500 kg", "lb", 0.5 / 0.45359237), ("−3 ft", "in", -36),
        ("+3 ft", "in", 36), (".5 h", "min", 30), ("1 h 30 min", "s", 5400), ("30°", "deg", 30),
        ("10\u00a0yd", "ft", 30),
    ],
)  # fmt: skip
def test_amounts_as_people_write_them(text, unit, amount):
    assert measure(text, unit) == pytest.approx(amount, rel=1e-12)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not an amount"), ("deep", "not an amount"), ("5 6", "not an amount"), ("5'6", "not an amount"),
        ("1.234,5 ft", "not an amount"), ("10² ft", "not an amount"), ("3-5 ft", "not an amount"),
        ("nan", "not an amount"), ("9" * 99, "not an amount"), ("1,200 ft", "thousands or decimals"),
        ("20 kg", "no unit for this"), ("3 fet", "'feet'"), ("1/0 ft", "zero"), ("11/2 ft", "lost a space"),
    ],
)  # fmt: skip
def test_doubtful_amounts_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        measure(text, "ft")


@pytest.mark.parametrize(
    ("text", "number"), [("5 1/4", 5.25), ("3E+00", 3), (" +2 ", 2), ("2/4", None), ("12 hp", None)]
)
def test_plain_numbers(text, number):
    assert plain_number(text) == number


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("0123456789 .,/-+½²'\"eftin", max_size=12))
def test_any_text_is_an_amount_or_an_input_error(text):
    try:
        amount = measure(text, "in")
    except InputError:
        return
    assert isinstance(amount, float)


def test_spellings_are_equal_but_signs_are_kept():
    assert fold("Plate  Armor") == fold("plate_armour") == fold("PLATE–ARMOUR")
    assert fold("Survival ( Arctic )") == fold("survival(arctic)")
    assert fold("Ship’s ladder") == fold("ship's ladder")
    assert len({fold(name) for name in ("pi-", "pi", "pi+", "-2", "2", "+2")}) == 6


def test_a_table_is_frozen_and_suggests():
    table = NameTable({"old ice": 1})
    assert table.find("Old_Ice", "ground") == 1
    with pytest.raises(InputError, match="Did you mean 'old ice'"):
        table.find("old ise", "ground")
    with pytest.raises(InputError, match="no ground 3"):
        table.find(3, "ground")
    with pytest.raises(InputError, match="frozen"):
        table["lava"] = 2
