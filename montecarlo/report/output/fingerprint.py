"""A hash of a report's inputs and code, to tell whether it needs rebuilding."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from montecarlo.params.model import Params
from montecarlo.report.output.folder import digest

_PACKAGE = Path(__file__).parents[2]
_SOURCE_ENDINGS = (".py", ".html", ".md", ".css")


def fingerprint(manifest: bytes, editions: Sequence[str]) -> str:
    """The manifest holds the version and every input. Code counts too: it may change under one version."""
    files = sorted(file for file in _PACKAGE.rglob("*") if file.suffix in _SOURCE_ENDINGS)
    code = [digest(file.read_bytes()) for file in files if file.is_file()]
    return digest(" ".join([digest(manifest), *editions, *code]).encode())


def has_own_code(value: Any) -> bool:
    """Whether a user's class is in it. Such code may read anything, so no fingerprint can vouch for it."""
    if isinstance(value, Params):
        return not type(value).__module__.startswith("montecarlo.") or has_own_code(dict(value))
    parts = value.values() if isinstance(value, Mapping) else value if isinstance(value, tuple | list) else ()
    return any(map(has_own_code, parts))
