"""Tells whether a report would come out as it did last time."""

import inspect
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import montecarlo
from montecarlo.engine.scenario import Scenario
from montecarlo.files.catalog import plugin_folders
from montecarlo.report.folder import digest

_PACKAGE = Path(montecarlo.__file__).parent
_SOURCE_ENDINGS = (".py", ".html", ".md", ".css")


def fingerprint(manifest: bytes, editions: Sequence[str], scenarios: Sequence[Scenario]) -> str:
    """The manifest holds the version and every input. Code counts too: it may change under one version."""
    files = sorted(file for file in _PACKAGE.rglob("*") if file.suffix in _SOURCE_ENDINGS)
    own = {type(each) for each in scenarios if not type(each).__module__.startswith("montecarlo.")}
    files += sorted({file for model in own for file in _own_code(model)})
    code = [digest(file.read_bytes()) for file in files if file.is_file()]
    return digest(" ".join([digest(manifest), *editions, *code]).encode())


def _own_code(model: type[Scenario]) -> Iterator[Path]:
    """The files that define a user's scenario, and the modules that its plugin imported from beside it."""
    functions = [each for base in model.__mro__ for each in vars(base).values() if inspect.isfunction(each)]
    yield from (Path(each.__code__.co_filename) for each in functions if each.__module__ == model.__module__)
    for folder in plugin_folders():
        yield from folder.glob("*.py")
        for name, module in list(sys.modules.items()):
            file = Path(getattr(module, "__file__", None) or "")
            if file.is_relative_to(folder / name.partition(".")[0]):
                yield file
