"""Turns bad input into a message and exit 2. Only a fault of the program's own shows a traceback."""

import io
import signal
import sys
import threading
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from montecarlo.cli.output import tell
from montecarlo.errors import InputError, InputWarning

BAD_INPUT, INTERRUPTED, TERMINATED = 2, 130, 143


class _Terminated(BaseException):
    """SIGTERM. It is no SystemExit, which would be taken for a plugin's own call of sys.exit."""


@contextmanager
def guarded() -> Iterator[None]:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        with _plain_warnings(), _exit_on_sigterm():
            yield
    except KeyboardInterrupt:
        raise SystemExit(INTERRUPTED) from None
    except _Terminated:
        raise SystemExit(TERMINATED) from None
    except Exception as error:
        if (message := message_for(error)) is None:
            raise
        tell(f"error: {message}")
        raise SystemExit(BAD_INPUT) from None


def message_for(error: Exception) -> str | None:
    """What to tell the user, or None if the fault is not theirs to mend."""
    place = _users_line(error)
    if isinstance(error, InputError):
        return f"{error}{place}"
    if place:
        return f"{type(error).__name__}: {error.msg if isinstance(error, SyntaxError) else error}{place}"
    if isinstance(error, MemoryError):
        return "This needs more memory than there is. Try fewer characters, cells or states."
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}." if error.filename else str(error)
    return None


@contextmanager
def _exit_on_sigterm() -> Iterator[None]:
    """Unwind as for Ctrl-C, so that workers are stopped and temporary files removed."""
    if threading.current_thread() is not threading.main_thread():  # only that may set a handler
        yield
        return

    def stop(*_: object) -> None:
        raise _Terminated

    before = signal.signal(signal.SIGTERM, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


@contextmanager
def _plain_warnings() -> Iterator[None]:
    told: set[str] = set()

    def show(message: Warning | str, *_: Any, **__: Any) -> None:
        line = " ".join(str(message).split())
        if line not in told:
            told.add(line)
            tell(f"warning: {line}")

    with warnings.catch_warnings():
        warnings.simplefilter("always", InputWarning)
        warnings.showwarning = show
        yield


def _users_line(error: BaseException) -> str:
    """The last line of a plugin that ran before the error, set out to follow a message."""
    frames = [(each.filename, each.lineno, each.line) for each in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        frames.append((error.filename or "", error.lineno, error.text))
    for file, number, line in reversed(frames):
        if _is_users(Path(file)):
            return f"\n  {file}, line {number}\n    {(line or '').strip()}"
    earlier = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    return _users_line(earlier) if earlier else ""


def _is_users(file: Path) -> bool:
    catalog = sys.modules.get("montecarlo.files.catalog")
    return catalog is not None and file.suffix.casefold() == ".py" and file.parent in catalog.plugin_folders()
