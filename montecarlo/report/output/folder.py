"""An output folder. It is updated atomically, and only files that this program wrote are replaced."""

import hashlib
import json
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from montecarlo.errors import InputError

RECORD = ".montecarlo.json"


def digest(content: bytes) -> str:
    """Line ends do not count, since git may change them on the way to another machine."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:32]


@contextmanager
def turn_at(out: Path) -> Iterator[None]:
    """Waits until no other report on this machine is looking at or writing in this folder.

    The lock lies elsewhere, so that the folder holds only output. The system frees it if its holder dies.
    """
    name = digest(os.fsencode(os.path.expanduser("~") + os.path.normcase(os.path.realpath(out))))  # noqa: PTH111
    with FileLock(Path(tempfile.gettempdir()) / f"montecarlo-{name}.lock"):
        yield


class Folder:
    """`record` is what was noted at the last writing, and `files` the digest of each file then written."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.record: dict[str, Any] = {}
        self.files: dict[str, str] = {}
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            record = json.loads((path / RECORD).read_bytes())
            # A record is no licence to touch anything outside its own folder.
            self.files = {name: made for name, made in record["files"].items() if Path(name).name == name}
            self.record = record

    def is_whole(self) -> bool:
        return bool(self.files) and all(self.is_ours(name) for name in self.files)

    def write(self, files: Mapping[str, bytes], notes: Mapping[str, Any]) -> None:
        """Put these files in place of the last ones."""
        try:
            self._refuse_others(files)
            stale = [name for name in self.files if name not in files and self.is_ours(name)]
            record = {**notes, "files": {name: digest(content) for name, content in sorted(files.items())}}
            self._swap({**files, RECORD: (json.dumps(record, indent=1) + "\n").encode()}, stale)
        except OSError as error:
            raise InputError(f"{self.path}: This cannot be written. {error.strerror or error}.") from None

    def is_ours(self, name: str) -> bool:
        return self._holds(name, self.files.get(name))

    def _holds(self, name: str, wanted: str | None) -> bool:
        file = self.path / name
        return file.is_file() and not file.is_symlink() and digest(file.read_bytes()) == wanted

    def _refuse_others(self, files: Mapping[str, bytes]) -> None:
        faults = [
            f"{self.path / name}: This {'has been edited' if name in self.files else 'is not from `report`'}"
            ", so it is left as it is. Move it away, or choose another folder."
            for name, content in files.items()
            if os.path.lexists(self.path / name)
            and not self.is_ours(name)
            # A file that already says the same loses nothing, as after a run that was killed half way.
            and not self._holds(name, digest(content))
        ]
        if faults:
            raise InputError("\n".join(faults))

    def _swap(self, files: Mapping[str, bytes], stale: list[str]) -> None:
        """All is written aside first, so that a full disk is met before anything earlier is touched."""
        is_new = not self.path.exists()
        stage = self.path / f".{secrets.token_hex(8)}.part"
        new, old = stage / "new", stage / "old"
        begun: list[str] = []
        try:
            new.mkdir(parents=True)
            old.mkdir()
            for name, content in files.items():
                (new / name).write_bytes(content)
            for name in (*stale, *files):
                begun.append(name)
                if (self.path / name).exists():
                    (self.path / name).replace(old / name)
                if name in files:
                    (new / name).replace(self.path / name)
        except BaseException:
            for name in begun:
                if (old / name).exists():
                    (old / name).replace(self.path / name)
                elif name in files and not (new / name).exists():
                    (self.path / name).unlink()
            shutil.rmtree(stage, ignore_errors=True)
            if is_new:
                with suppress(OSError):
                    self.path.rmdir()
            raise
        shutil.rmtree(stage, ignore_errors=True)
