"""The Python objects that a user's rule can get at."""

import gc
import sys
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from itertools import count
from operator import length_hint
from types import CellType, CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from montecarlo.engine.language.column import Column
from montecarlo.engine.language.state import State

_LIBRARIES = sys.stdlib_module_names | {"montecarlo"}
_ATOMS = frozenset({int, float, bool, str, type(None), Column, State})
# An array larger than this is a table of data, and would be slow to copy.
_LARGEST_ARRAY = 1000


@lru_cache(maxsize=1024)
def is_users(module: str | None) -> bool:
    """Whether the module of this name is neither Python's, nor ours, nor an installed package's."""
    if module is None or module == "__main__":
        return True
    file = getattr(sys.modules.get(module), "__file__", None) or ""
    return module.partition(".")[0] not in _LIBRARIES and not (
        "site-packages" in file or "dist-packages" in file
    )


@lru_cache(maxsize=1024)
def names_in(code: CodeType) -> tuple[str, ...]:
    """The globals and attributes that the code names, with those of the functions inside it."""
    inner = (name for each in code.co_consts if isinstance(each, CodeType) for name in names_in(each))
    return tuple(dict.fromkeys((*code.co_names, *inner)))


def contents(thing: Any) -> dict[Any, Any]:
    """A copy of what a container or a user's object holds, by key, place or attribute."""
    if isinstance(thing, dict):
        return dict(thing)
    if isinstance(thing, list | tuple | deque | bytearray):
        return dict(enumerate(thing))
    if isinstance(thing, Globals):
        return thing.named()
    if isinstance(thing, set):
        return {each: each for each in thing}
    if isinstance(thing, np.ndarray):
        return dict(enumerate(thing.ravel().tolist())) if thing.size <= _LARGEST_ARRAY else {}
    if isinstance(thing, CellType):
        with suppress(ValueError):  # not yet set
            return {"": thing.cell_contents}
    if isinstance(thing, type):
        own = vars(thing) if is_users(thing.__module__) else {}
        return {name: value for name, value in own.items() if not name.startswith(("__", "_abc", "model_"))}
    kind = type(thing)
    if kind is not SimpleNamespace and not is_users(kind.__module__):
        return _position(thing) if isinstance(thing, Iterator) else {}
    slots = {name: getattr(thing, name, None) for name in vars(kind).get("__slots__", ())}
    held = {**slots, **getattr(thing, "__dict__", {}), **(getattr(thing, "__pydantic_private__", None) or {})}
    return {
        name: each for name, each in held.items() if not isinstance(getattr(kind, name, 0), cached_property)
    }


def _position(iterator: Iterator[Any]) -> dict[Any, Any]:
    """What shows how far one of Python's iterators has gone, with the iterators that feed it."""
    held = gc.get_referents(iterator)
    if isinstance(iterator, zip | map):
        held += [each for some in held if isinstance(some, tuple) for each in some]
    frame = getattr(iterator, "gi_frame", None)
    at = repr(iterator) if isinstance(iterator, count) else (length_hint(iterator), frame and frame.f_lasti)
    return {"at": at, **dict(enumerate(each for each in held if isinstance(each, Iterator | int | str)))}


class Globals:
    """The variables of a module that some code names."""

    def __init__(self, variables: dict[str, Any], code: CodeType) -> None:
        self.variables, self.code = variables, code

    def named(self) -> dict[str, Any]:
        return {name: self.variables[name] for name in names_in(self.code) if name in self.variables}


def globals_of(variables: dict[str, Any], code: CodeType) -> list[Globals]:
    """Those of the code's own module, and of the user's modules that it names."""
    own = Globals(variables, code)
    modules = (each for each in own.named().values() if isinstance(each, ModuleType))
    return [own, *(Globals(vars(each), code) for each in modules if is_users(each.__name__))]


def reach(
    roots: Mapping[str, Any], met: dict[int, Any], *, through_code: bool
) -> Iterator[tuple[str, Any, dict[Any, Any]]]:
    """Each object that the roots lead to and that is not yet `met`, with its name and what it holds.

    `through_code` follows classes, methods and the globals that they name too.
    """
    waiting = deque(roots.items())
    while waiting:
        name, thing = waiting.popleft()
        if type(thing) in _ATOMS or id(thing) in met:
            continue
        met[id(thing)] = thing
        held = contents(thing)
        yield name, thing, held
        if not _ATOMS.issuperset(map(type, held.values())):
            waiting.extend((name_of(name, thing, key), each) for key, each in held.items())
        if isinstance(thing, FunctionType) and is_users(thing.__globals__.get("__name__")):
            waiting.extend(zip(thing.__code__.co_freevars, thing.__closure__ or (), strict=True))
        if through_code:
            waiting.extend((name, each) for each in _behind(thing))


def name_of(name: str, holder: Any, key: Any) -> str:
    """What the user calls something that a named object holds."""
    if isinstance(holder, Globals):
        return str(key)
    is_container = isinstance(holder, dict | list | tuple | deque | bytearray | set | np.ndarray | CellType)
    return name if is_container or isinstance(holder, Iterator) else f"{name}.{key}"


def _behind(thing: Any) -> list[Any]:
    if isinstance(thing, FunctionType):
        if not is_users(thing.__globals__.get("__name__")):
            return [getattr(thing, "__wrapped__", None)]
        return [*globals_of(thing.__globals__, thing.__code__), thing.__defaults__, thing.__kwdefaults__]
    if isinstance(thing, MethodType):
        return [thing.__func__, thing.__self__]
    if isinstance(thing, staticmethod | classmethod):
        return [thing.__func__]
    if isinstance(thing, partial):
        return [thing.func, thing.args, thing.keywords]
    if isinstance(thing, property):
        return [thing.fget]
    if isinstance(thing, cached_property):
        return [thing.func]
    kinds = (thing if isinstance(thing, type) else type(thing)).__mro__
    return [kind for kind in kinds if is_users(kind.__module__)]
