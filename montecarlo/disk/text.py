"""Reads a user's file as bytes or text, within a size limit."""

import logging
import re
from contextlib import suppress
from difflib import get_close_matches
from itertools import islice
from os import PathLike
from pathlib import Path

from montecarlo.errors import InputError

StrPath = str | PathLike[str]
MEGABYTE = 1_000_000
MAX_TEXT_BYTES = 2 * MEGABYTE
_NEIGHBOURS_COMPARED = 1000

# It would print that an empty file could not be decoded.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


def read_bytes(path: StrPath, most: int) -> bytes:
    """The file's contents, or an InputError if it cannot be read or has more than `most` bytes."""
    try:
        file = Path(path).expanduser()
        if file.is_dir():
            raise IsADirectoryError(0, "It is a folder, and a file is needed")
        with file.open("rb") as stream:
            data = stream.read(most + 1)
    except FileNotFoundError:
        raise InputError(f"{path}: There is no such file.{_nearest(file)}") from None
    except (OSError, ValueError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{str(path)[:300]}: This cannot be read. {cause}.") from None
    if len(data) > most:
        raise InputError(f"{path}: This file is past the limit of {most / MEGABYTE:.3g} MB.")
    return data


def read_text(path: StrPath, most: int = MAX_TEXT_BYTES) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252, with every line ended by a line feed."""
    from bs4.dammit import UnicodeDammit

    # This obeys a byte-order mark, and then tries the encodings in order.
    text = UnicodeDammit(read_bytes(path, most), user_encodings=["utf-8", "windows-1252"]).unicode_markup
    # Ctrl-Z ends some files from DOS programs.
    return re.sub("\r\n?", "\n", text or "").rstrip("\x1a")


def without_fence(text: str) -> str:
    """Blanks the ``` lines round text that was copied from a chat. Line numbers stay."""
    return re.sub(r"\A(\s*+)```\w*+(\n.*\n)```\s*+\Z", r"\1\2", text, flags=re.DOTALL)


def _nearest(file: Path) -> str:
    with suppress(OSError):
        names = {each.name.casefold(): each for each in islice(file.parent.iterdir(), _NEIGHBOURS_COMPARED)}
        for name in get_close_matches(file.name.casefold(), names, n=1, cutoff=0.8):
            return f" Did you mean '{names[name]}'?"
    return ""
