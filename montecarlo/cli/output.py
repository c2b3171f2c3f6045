"""Results go to stdout and all else to stderr, with users' text kept as text."""

from __future__ import annotations

import json
import math
import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from montecarlo.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from montecarlo.display import TextTable

# What would move the cursor, change colours or reorder a line, if it were printed.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202d\u202e]")


def emit(text: str) -> None:
    """Print a result."""
    try:
        sys.stdout.write(_printable(text))
        sys.stdout.flush()
    except OSError as error:
        # Python would try the rest again as it exits, and complain.
        with suppress(OSError), open(os.devnull, "w") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), sys.stdout.fileno())
        raise InputError(f"The output could not be written. {error.strerror or error}.") from None


def tell(text: str) -> None:
    """Print what is not a result: a warning, an error, or where a file went."""
    with suppress(OSError):
        sys.stderr.write(_printable(text))
        sys.stderr.flush()


def emit_sheets(sheets: Iterable[TextTable]) -> None:
    from montecarlo.display import as_text

    emit("\n\n".join(map(as_text, sheets)))


def emit_json(document: Mapping[str, Any]) -> None:
    """Print strict JSON, in ASCII. NaN and infinity become null."""
    emit(json.dumps(_strict(document), indent=2, allow_nan=False))


def emit_csv(frame: pd.DataFrame) -> None:
    from montecarlo.disk.output import csv_text

    emit(csv_text(frame))


def draw(plot: Callable[..., object], file: str) -> None:
    from montecarlo import plots
    from montecarlo.disk.output import write_whole

    figure, ax = plots.new_axes()
    plot(ax=ax)
    write_whole(file, plots.to_svg(figure) if file.casefold().endswith(".svg") else plots.to_png(figure))
    tell(f"Drew {file}")


def _printable(text: str) -> str:
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text).removesuffix("\n") + "\n"


def _strict(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _strict(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if hasattr(value, "model_dump"):
        return _strict(value.model_dump(mode="json"))
    return _strict(value.tolist()) if hasattr(value, "tolist") else str(value)
