"""Characters from the files of GURPS Character Sheet (GCS)."""

import re
from os import PathLike, fspath
from pathlib import Path

from montecarlo.errors import InputError
from montecarlo.gurps.sheet.building import build
from montecarlo.gurps.sheet.document import open_sheet
from montecarlo.gurps.sheet.reading import Reading, Remarks

__all__ = ["names_a_sheet", "read_sheet"]

_NAME = re.compile(r"(?P<file>.*?\.gcs)(?:\s*#(?P<weapon>.*))?", re.IGNORECASE | re.DOTALL)


def names_a_sheet(text: str) -> bool:
    """Whether this is the name of a .gcs file, with or without a weapon after "#"."""
    return _NAME.fullmatch(text.strip()) is not None


def read_sheet(path: str | PathLike[str]) -> Reading:
    """Read a GCS character at full HP and FP. "dai.gcs#Kick" chooses his weapon.

    The answer has `.character`, and displays what was read, defaulted and ignored.
    """
    text = fspath(path).strip()
    named = _NAME.fullmatch(text)
    file, weapon = (named["file"], named["weapon"] or "") if named else (text, "")
    remarks = Remarks()
    try:
        character = build(open_sheet(file), Path(file).stem, weapon, remarks)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    return Reading(character, Path(file).name, remarks)
