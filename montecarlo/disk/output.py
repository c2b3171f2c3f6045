"""Atomic file writes, and CSV that is safe from formula injection."""

import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from montecarlo.disk import StrPath
from montecarlo.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def write_whole(path: StrPath, content: str | bytes, *, overwrite: bool = True) -> None:
    """Write a file, text as UTF-8, making its folder. Any failure leaves what was there before."""
    draft = None
    try:
        given = Path(path).expanduser()
        target = given.resolve()
        if given.is_dir():
            raise InputError(f"{path}: This is a folder. Give the name of a file.")
        if (given.exists() or given.is_symlink()) and not (overwrite and target.is_file()):
            raise InputError(f"{path}: This exists already, and is left as it is. Choose another name.")
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{secrets.token_hex(8)}.part")
        with draft.open("xb") as stream:
            stream.write(content.encode(errors="backslashreplace") if isinstance(content, str) else content)
            stream.flush()
            os.fsync(stream.fileno())
        if not overwrite:
            target.touch(exist_ok=False)
        elif target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"{path}: This cannot be written. {error.strerror or error}.") from None
    finally:
        if draft is not None:
            with suppress(OSError):
                draft.unlink()


def csv_text(frame: "pd.DataFrame") -> str:
    """The table as CSV, with its index if that has a name. Text that looks like a formula gets a leading '.

    >>> import pandas as pd
    >>> print(csv_text(pd.DataFrame({"name": ["=1+1"], "bonus": [-2]})), end="")
    name,bonus
    '=1+1,-2
    """
    table = frame.reset_index() if any(name is not None for name in frame.index.names) else frame
    return table.astype(object).map(_inert).rename(columns=_inert).to_csv(index=False, lineterminator="\n")


def _inert(cell: Any) -> Any:
    if cell is None or isinstance(cell, int | float):
        return cell
    text = str(cell).replace("\r\n", "\n").replace("\r", "\n")
    if not text.lstrip().startswith(_FORMULA_STARTS) and not text.startswith("\t"):
        return text if isinstance(cell, str) else cell
    return text if text.removeprefix("-").replace(".", "", 1).isdecimal() else f"'{text}"
