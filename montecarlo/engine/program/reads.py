"""Notes what the rules read of a scenario. A variant that gives the same answers has the same rules.

A cached property counts as a value like any other, so a change that it absorbs, as a load within the same
encumbrance does, is never read.
"""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import Any

from pydantic import BaseModel

# Whatever takes an object's __dict__ or its hash, as == or a cache does, may depend on all that it holds.
_WHOLE = "__dict__"
# These modules only store a cached property, look for a slip, or tell one stage from another.
_LOOKING_IN = ("functools", "montecarlo.engine.language.")
_HASHING = ("montecarlo.engine.program.program",)
_BESIDE_THE_FIELDS = ("__pydantic_private__", "__pydantic_extra__")
_ONE_WATCH_AT_A_TIME = threading.RLock()


class Reads:
    """Watches `twin`, which equals a scenario that has been recorded, and has cached the same things."""

    def __init__(self, scenario: Any) -> None:
        # Python takes an object to equal itself without a look at it, so no two groups may be one object.
        self.twin = _unshared(scenario)
        _cache_as(scenario, self.twin, set())
        # By id: each object that the scenario leads to, and the names that were read from it.
        self._watched: dict[int, tuple[Any, set[str]]] = {}
        waiting, met = [self.twin], set()
        while waiting:
            if id(each := waiting.pop()) not in met:
                met.add(id(each))
                if isinstance(each, dict | tuple | list):
                    waiting += each.values() if isinstance(each, dict) else each
                elif _is_watchable(type(each)):
                    self._watched[id(each)] = each, set()
                    waiting += vars(each).values()

    @contextmanager
    def noted(self) -> Iterator[None]:
        """Note the reads of this block. The classes are hooked only for so long."""
        with _ONE_WATCH_AT_A_TIME:
            hooks = [
                (kind, name, vars(kind).get(name), hook(getattr(kind, name)))
                for kind in {type(each) for each, _ in self._watched.values()}
                for name, hook in (("__getattribute__", self._noting), ("__hash__", self._noting_all))
                if getattr(kind, name) is not None
            ]
            try:
                for kind, name, _, hook in hooks:
                    setattr(kind, name, hook)
                yield
            finally:
                for kind, name, own, _ in hooks:
                    if own is not None:
                        setattr(kind, name, own)
                    elif name in vars(kind):
                        delattr(kind, name)

    def miss(self, variant: Any) -> bool:
        """Whether the variant differs from the scenario only in what was not read."""
        met: set[tuple[int, int, bool]] = set()
        partners: dict[tuple[int, bool], Any] = {}
        waiting = [(self.twin, variant, False)]
        try:
            while waiting:
                ours, theirs, whole = waiting.pop()
                kind = type(ours)
                if kind is not type(theirs):
                    return False
                # A rule may ask whether two objects are one and the same.
                if id(ours) in self._watched and not isinstance(ours, BaseModel):
                    if partners.setdefault((id(ours), True), theirs) is not theirs:
                        return False
                    if partners.setdefault((id(theirs), False), ours) is not ours:
                        return False
                if ours is not theirs and (pair := (id(ours), id(theirs), whole)) not in met:
                    if (parts := self._parts(ours, theirs, whole)) is None:
                        return False
                    met.add(pair)
                    waiting += parts
        except Exception:  # the variant cannot work out some value, and its own record will say why
            return False
        return True

    def _parts(self, ours: Any, theirs: Any, whole: bool) -> list[tuple[Any, Any, bool]] | None:
        """The pairs that have to be alike for these two to be, or None if they are not."""
        pairs: list[tuple[Any, Any]] = []
        if isinstance(ours, dict | tuple | list):
            if len(ours) != len(theirs):
                return None
            pairs += zip(ours, theirs, strict=True)
            pairs += zip(ours.values(), theirs.values(), strict=True) if isinstance(ours, dict) else ()
        elif not _is_watchable(type(ours)) and (ours == theirs) is not True:
            return None
        if not hasattr(ours, _WHOLE):
            return [(*pair, whole) for pair in pairs]
        if (names := _stored(ours)) != _stored(theirs):
            return None
        read = self._watched[id(ours)][1] if id(ours) in self._watched else {_WHOLE}
        if _is_watchable(type(ours)):
            whole = whole or _WHOLE in read
            names = set(vars(ours)) if whole else read.intersection(vars(ours))
        pairs += [(vars(ours)[name], getattr(theirs, name)) for name in names]
        if isinstance(ours, BaseModel):
            pairs += [(getattr(ours, name), getattr(theirs, name)) for name in _BESIDE_THE_FIELDS]
        return [(*pair, whole) for pair in pairs]

    def _noting(self, get: Callable[[Any, str], Any]) -> Callable[[Any, str], Any]:
        watched = self._watched

        def noting(each: Any, name: str) -> Any:
            if id(each) in watched and not (name == _WHOLE and _is_called_from(_LOOKING_IN)):
                watched[id(each)][1].add(name)
            return get(each, name)

        return noting

    def _noting_all(self, hash_of: Callable[[Any], int]) -> Callable[[Any], int]:
        def noting(each: Any) -> int:
            if id(each) in self._watched and not _is_called_from(_HASHING):
                self._watched[id(each)][1].add(_WHOLE)
            return hash_of(each)

        return noting


def _unshared(value: Any) -> Any:
    """A copy in which each group of parameters is an object of its own, with nothing cached."""
    if isinstance(value, BaseModel):
        twin, fields = value.model_copy(), type(value).model_fields
        for name in vars(value).keys() - _stored(value):
            del vars(twin)[name]
        vars(twin).update({name: _unshared(getattr(value, name)) for name in fields})
        return twin
    if type(value) in (tuple, list):
        return type(value)(map(_unshared, value))
    if isinstance(value, dict) and any(isinstance(each, BaseModel) for each in value.values()):
        return type(value)({name: _unshared(each) for name, each in value.items()})
    return value


def _cache_as(model: Any, twin: Any, met: set[int]) -> None:
    """Have the twin work out each cached property that its model has."""
    if model is twin or type(model) is not type(twin) or id(twin) in met:
        return
    met.add(id(twin))
    pairs: Iterable[tuple[Any, Any]] = ()
    if isinstance(model, dict):
        pairs = zip(model.values(), twin.values(), strict=False)
    elif isinstance(model, tuple | list):
        pairs = zip(model, twin, strict=False)
    elif _is_watchable(type(model)):
        pairs = [(value, getattr(twin, name, None)) for name, value in list(vars(model).items())]
    for pair in pairs:
        _cache_as(*pair, met)


def _is_called_from(modules: tuple[str, ...]) -> bool:
    return str(sys._getframe(2).f_globals.get("__name__")).startswith(modules)


def _is_watchable(kind: type) -> bool:
    """A group of parameters, or an object that is only its attributes. Any other is compared by ==."""
    return issubclass(kind, BaseModel) or (
        kind is not object
        and all(getattr(kind, name) is getattr(object, name) for name in ("__new__", "__eq__"))
        and hasattr(kind, "__weakref__")
        and not any(vars(base).get("__slots__") for base in kind.__mro__)
    )


def _stored(each: Any) -> set[str]:
    """Its attributes, but for cached properties."""
    kind: type = type(each)
    return set(vars(each)) - _cached_in(kind)


@lru_cache(maxsize=1024)
def _cached_in(kind: type) -> set[str]:
    return {
        name for base in kind.__mro__ for name, each in vars(base).items() if type(each) is cached_property
    }
