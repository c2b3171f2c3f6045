"""Refuses a user's scenario whose rules take chance from elsewhere, or whose method is misnamed."""

import os
import random
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from montecarlo.dice.dice import OWN_LUCK
from montecarlo.engine.language.reachable import Globals, is_users, names_in, reach
from montecarlo.errors import InputError

_LIKENESS_OF_A_TYPO = 0.8


@contextmanager
def vetted(scenario: object) -> Iterator[None]:
    """For a block that calls the scenario's rules."""
    kind = type(scenario)
    if kind.__module__.startswith("montecarlo."):
        yield
        return
    things = [thing for _, thing, _ in reach({"self": scenario}, {}, through_code=True)]
    called = {name for each in things if isinstance(each, Globals) for name in names_in(each.code)}
    ours = [base for base in kind.__mro__ if base.__module__.startswith("montecarlo.")]
    # A method that replaces none of ours, and that nothing calls, is no rule.
    idle = [
        (owner, name)
        for owner in things
        if isinstance(owner, type) and is_users(owner.__module__)
        for name in _methods_of(owner)
        if name not in called and not any(hasattr(base, name) for base in ours)
    ]
    for owner, name in idle:
        if owner in kind.__mro__:
            _refuse_if_misnamed(owner, name, ours)
    skipped = {id(vars(owner)[name]): None for owner, name in idle}
    things = [thing for _, thing, _ in reach({"self": scenario}, skipped, through_code=True)]
    owners = (getattr(each, "__self__", None) if callable(each) else each for each in things)
    kinds = random.Random | np.random.Generator | np.random.RandomState | np.random.BitGenerator
    # Beside a Dask worker's thread, its event loop draws from the shared generator.
    is_shared = threading.current_thread() is not threading.main_thread() and "random" not in called
    generators = [
        *([] if is_shared else [random]),
        np.random,
        *(each for each in owners if isinstance(each, kinds)),
    ]
    before = list(map(_state_of, generators))
    yield
    if before != list(map(_state_of, generators)) or any(map(_makes_a_generator, things)):
        raise InputError(f"{kind.__name__} draws its own random numbers. {OWN_LUCK}")


def _state_of(generator: Any) -> object:
    if isinstance(generator, random.SystemRandom):
        return None
    if hasattr(generator, "getstate"):
        return generator.getstate()
    if hasattr(generator, "get_state"):
        _, words, *rest = generator.get_state()
        return words.tobytes(), rest
    return repr(getattr(generator, "bit_generator", generator).state)


def _makes_a_generator(thing: Any) -> bool:
    """A generator that is made or seeded afresh, or the system's own, leaves no state to compare."""
    found = [thing]
    if isinstance(thing, Globals):
        names = names_in(thing.code)
        # An import inside the function names its module too.
        found = [
            *thing.named().values(),
            *(sys.modules.get(name) for name in names if name not in thing.variables),
        ]
        for _ in range(2):  # as deep as np.random.default_rng
            modules = [vars(each) for each in found if isinstance(each, ModuleType)]
            found += [module[name] for module in modules for name in names if name in module]
    makers = (random.Random, random.SystemRandom, random.seed, os.urandom, np.random.default_rng)
    makers += (np.random.Generator, np.random.RandomState, np.random.seed)  # type: ignore[assignment]
    return any(
        any(each is maker for maker in makers)
        or isinstance(getattr(each, "__self__", each) if callable(each) else each, random.SystemRandom)
        or (isinstance(each, FunctionType) and each.__module__ in ("secrets", "uuid"))
        for each in found
    )


def _refuse_if_misnamed(owner: type, name: str, ours: list[type]) -> None:
    rules = {rule for base in ours for rule in _methods_of(base) if rule[0] != "_"} - vars(owner).keys()
    if meant := get_close_matches(name.lower(), rules, 1, _LIKENESS_OF_A_TYPO):
        raise InputError(
            f"{owner.__name__}.{name} replaces no rule, and no rule calls it. Did you mean {meant[0]!r}? "
            "If not, give it a name that is less like that one."
        )


def _methods_of(kind: type) -> list[str]:
    methods = (FunctionType, staticmethod, classmethod)
    return [name for name, each in vars(kind).items() if isinstance(each, methods) and name[:2] != "__"]
