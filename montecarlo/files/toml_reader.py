"""Parses TOML, with errors that give the place and the likely cause."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from montecarlo.disk import StrPath, read_text
from montecarlo.disk.text import without_fence
from montecarlo.errors import InputError, LimitError
from montecarlo.params.messages import shown
from montecarlo.params.names import fold

FORMAT = 1
MAX_NESTING = 32
_LARGEST_NUMBER = 1 << 128
_TOO_DEEP = f"This is nested past the limit of {MAX_NESTING} levels."
_TOO_LARGE = "A number here is too large to be meant."
_MAX_BAD_LINES = 10
# tomllib's memory grows as the square of a dotted key's length, so such keys are refused before it runs.
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\."""
_DEEP_KEY = re.compile(rf"(?:^|[{{,])[ \t]*+\[{{0,2}}+(?:{_KEY_PART}){{{MAX_NESTING}}}", re.MULTILINE)
# Text copied from a web page has no-break spaces, which TOML allows only in strings and comments.
_STRING_OR_ODD_SPACE = re.compile(
    r"""("{3}(?:[^"\\]|\\.|"(?!""))*+"*|'{3}(?:[^']|'(?!''))*+'*|"(?:[^"\\\n]|\\.)*+"?|'[^'\n]*+'?|#[^\n]*+)"""
    "|[\u00a0\u2000-\u200b\u202f\u3000\ufeff]",
    re.DOTALL,
)
_PLACE = re.compile(r"(.*) \(at (?:line (\d+), column \d+|end of document)\)", re.DOTALL)
_HINTS = {
    r"""=\s*[“”‘’„]|[“”‘’]\s*$|^\s*[“”‘’]""": 'Use straight quotes (") in place of curly ones.',
    r"=\s*[−–—]": "Write the minus sign as a plain hyphen (-).",
    r"=\s*(?!true|false)(?i:true|false|yes|no)\s*(#|$)": "Write true or false, in small letters.",
    r"=\s*[-+]?\d+,\d+\s*(#|$)": "Write decimals with a point, as in 5.25, and thousands with no comma.",
    r"=\s*[-+]?(\.\d+|\d+\.|0\d+)\s*(#|$)": "Write numbers as in 0.5, 5 and 7.",
    r'=\s*"[^"]*\\': "Write a path with forward slashes, or in 'single quotes'.",
    r"=\s*(#|$)": "Give it a value, or take the line out.",
    r"""^\s*[^\s="'\[#]+[ (]+[^\s=][^=]*=""": 'Put a key with spaces in quotes, as in "old ice" = 2.',
    r"""=\s*[^\s"'\[{]""": 'Put text, dice and amounts with units in quotes, as in "old ice" or "20 kg".',
    r"^[^=\[]*:": "Write key = value, with an equals sign.",
}


def read_toml(path: StrPath) -> dict[str, Any]:
    """The file's tables, with keys as typed. A file of a newer `format` is refused."""
    text = _STRING_OR_ODD_SPACE.sub(lambda found: found[1] or " ", without_fence(read_text(path)))
    with in_file(path):
        document = parse_toml(text)
        _check_format(split_off(document, ["format"])[0].get("format", FORMAT))
    return document


def parse_toml(text: str) -> dict[str, Any]:
    if _DEEP_KEY.search(text):
        raise LimitError(_TOO_DEEP)
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError("\n".join(_bad_lines(text.split("\n"), error))) from None
    except RecursionError:
        raise LimitError(_TOO_DEEP) from None
    except ValueError:
        raise InputError(_TOO_LARGE) from None
    _check_size(document, 0)
    return document


def split_off(table: Mapping[str, Any], keys: Iterable[str]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The values under these keys, found in any spelling, and the rest of the table."""
    wanted = {fold(key): key for key in keys}
    taken, rest = {}, {}
    for typed, value in table.items():
        if (key := wanted.get(fold(str(typed)))) is None:
            rest[typed] = value
        elif key in taken:
            raise InputError(f"{typed}: This is given twice.")
        else:
            taken[key] = value
    return taken, rest


@contextmanager
def in_file(path: StrPath) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise placed(path, error) from None


def placed(path: StrPath, error: InputError) -> InputError:
    """The same error, with the file's name before each of its lines."""
    lead = f"{path}: "
    return type(error)("\n".join(lead + line.removeprefix(lead) for line in str(error).splitlines()))


def _check_format(number: Any) -> None:
    if isinstance(number, bool) or not re.fullmatch(r"[1-9]\d{0,40}(\.0)?", str(number)):
        raise InputError(f"format: {shown.repr(number)} will not do: it must be {FORMAT}, or left out.")
    if float(number) > FORMAT:
        raise InputError(
            f"This file is in format {number}, and this version reads only format {FORMAT}. "
            "Install a newer montecarlo."
        )


def _check_size(value: Any, depth: int) -> None:
    if depth > MAX_NESTING:
        raise LimitError(_TOO_DEEP)
    if isinstance(value, int) and abs(value) > _LARGEST_NUMBER:
        raise InputError(_TOO_LARGE)
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            _check_size(part, depth + 1)


def _bad_lines(lines: list[str], error: Exception) -> list[str]:
    """The first fault, and those after it for as long as each is a whole `key = value` line."""
    faults: list[str] = []
    while len(faults) < _MAX_BAD_LINES and (place := _PLACE.fullmatch(str(error))):
        number = int(place[2] or len(lines))
        line = lines[number - 1].strip()[:200]
        cause = _cause(place[1], line, lines, number)
        faults.append(
            f"line {number}: {line[:80]}  <- {cause}"
            if line and place[2]
            else f"last line: {line[:80]}  <- {cause} Close every bracket and quote."
        )
        if not re.match(r"[^=\[{]+=[^\[{]*$", line) or '"""' in line:
            break
        lines[number - 1] = ""
        try:
            tomllib.loads("\n".join(lines))
            break
        except (ValueError, RecursionError) as later:
            error = later
    return faults or [f"This is not TOML: {error}"]


def _is_toml(lines: list[str]) -> bool:
    with suppress(ValueError, RecursionError):
        return tomllib.loads("\n".join([*lines, ""])) is not None
    return False


def _cause(complaint: str, line: str, lines: list[str], number: int) -> str:
    # A line that is sound, after lines that are, can only be giving something again.
    clashes = _is_toml(lines[number - 1 : number]) and _is_toml(lines[: number - 1])
    group = re.match(r"\[?([\w-]+)([\w.-]*)", line)
    if group and clashes and (group[2] or line.startswith("[")):
        names_a_file = re.compile(rf"\s*{group[1]}\s*=.*\.(gcs|csv|tsv|xlsx)", re.IGNORECASE)
        if any(map(names_a_file.match, lines)):
            key = group[1] + group[2] + (".KEY" if line.startswith("[") else "")
            return f'To change part of a sheet or a roster, put the whole key in quotes: "{key}" = VALUE.'
    if clashes:
        return "This key or table was already given above. Keep each in one place."
    hint = next((hint for pattern, hint in _HINTS.items() if re.search(pattern, line)), "")
    return f"{complaint}. {hint}".strip()
