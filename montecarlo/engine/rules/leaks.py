"""Catches the slips that would give a wrong number quietly, by reading the rule's own code."""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType
from typing import NamedTuple

from montecarlo.errors import InputError

_CONTAINERS = (ast.List, ast.Dict, ast.ListComp, ast.DictComp)


def refuse_own_dice(scenario: type) -> None:
    """Python's and numpy's generators would be called once, and their one number given to every trial."""
    for name, method in vars(scenario).items():
        if inspect.isfunction(method):
            names = method.__code__.co_names
            found = [method.__globals__.get(each) for each in names]
            homes = {each.__name__ if inspect.ismodule(each) else _home_of(each) for each in found}
            if homes & {"random", "secrets", "numpy.random"} or ("numpy" in homes and "random" in names):
                raise InputError(
                    f"{scenario.__name__}.{name} draws its own random numbers. Rules are read once for all "
                    'trials, so every trial would get the same one. Write dice.roll("1d6", "a label").'
                )


def _home_of(thing: object) -> str:
    """The module of a generator, of one of its methods, or of a function that makes one."""
    owner = getattr(thing, "__self__", thing)
    module = getattr(owner, "__module__", None) or type(owner).__module__
    return "numpy.random" if str(module).startswith("numpy.random") else str(module)


@lru_cache(maxsize=1024)
def check_for_leaks(code: CodeType) -> None:
    """Refuse a function that changes a variable in a `when` block and reads it afterwards."""
    try:
        lines, first_line = inspect.getsourcelines(code)
        tree = ast.parse(textwrap.dedent("".join(lines)))
    except (OSError, SyntaxError):  # no source to read, as at a bare prompt
        return
    uses = sorted(_uses(tree))
    for block in (node for node in ast.walk(tree) if isinstance(node, ast.With) and _opens_when(node)):
        start, end = block.body[0].lineno, block.end_lineno or block.lineno
        confined = _lines_confined_by_hand(block)
        for use in uses:
            if not use.stores or not start <= use.line <= end or use.line in confined:
                continue
            others = [other for other in uses if other.name == use.name]
            had_value = any(other.stores and other.line < block.lineno for other in others)
            read_next = next((not other.stores for other in others if other.line > end), False)
            # A roll made in the block may be read after it, since it knows which trials made it.
            if read_next and (had_value or use.is_plain):
                raise InputError(
                    f"Line {first_line + use.line - 1} sets the Python variable {use.name!r} under `when`. "
                    "That sets it for every trial, since `when` confines only rolls and the state. "
                    f"Write `{use.name} = mc.where(condition, new_value, old_value)` instead."
                )


class _Use(NamedTuple):
    line: int
    stores: bool
    name: str
    # Whether it stores a number or a parameter, which no trial could tell from another's.
    is_plain: bool = False


def _names(target: ast.AST) -> list[str]:
    return [node.id for node in ast.walk(target) if isinstance(node, ast.Name)]


def _uses(tree: ast.AST) -> Iterator[_Use]:
    nodes = list(ast.walk(tree))
    # Each name in a comprehension belongs to the comprehension alone.
    own = {name for node in nodes if isinstance(node, ast.comprehension) for name in _names(node.target)}
    values = {target: node.value for node in nodes if isinstance(node, ast.Assign) for target in node.targets}
    containers = {
        getattr(target, "id", None) for target, value in values.items() if isinstance(value, _CONTAINERS)
    }
    for node in nodes:
        if isinstance(node, ast.Name) and node.id not in own:
            is_plain = (
                node in values and set(_names(values[node])) <= {"self"} and not _has_call(values[node])
            )
            yield _Use(node.lineno, isinstance(node.ctx, ast.Store), node.id, is_plain)
        elif isinstance(node, ast.arg):
            yield _Use(node.lineno, True, node.arg)
        elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            yield _Use(node.lineno, False, node.target.id)
        elif isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store):
            yield from (
                _Use(node.lineno, True, name) for name in _names(node.value)[:1] if name in containers
            )


def _has_call(value: ast.AST) -> bool:
    return any(isinstance(node, ast.Call) for node in ast.walk(value))


def _lines_confined_by_hand(block: ast.With) -> set[int]:
    """In `with when(...) as here:`, the lines that read `x = where(here, ...)`."""
    masks = {name for item in block.items if item.optional_vars for name in _names(item.optional_vars)}
    return {
        node.lineno
        for node in ast.walk(block)
        if isinstance(node, ast.Assign)
        and isinstance(node.value, ast.Call)
        and masks.intersection(name for test in node.value.args[:1] for name in _names(test))
    }


def _opens_when(block: ast.With) -> bool:
    calls = (item.context_expr.func for item in block.items if isinstance(item.context_expr, ast.Call))
    return any(getattr(call, "id", getattr(call, "attr", "")) == "when" for call in calls)
