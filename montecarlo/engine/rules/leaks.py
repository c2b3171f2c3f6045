"""Catches the slips that would give a wrong number quietly, by reading the rule's own code."""

import ast
import inspect
import textwrap
from functools import lru_cache
from types import CodeType

from montecarlo.errors import InputError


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
    # Each name in a comprehension belongs to the comprehension alone.
    own = {
        name for node in ast.walk(tree) if isinstance(node, ast.comprehension) for name in _names(node.target)
    }
    uses = sorted((use for use in _uses(tree) if use[2] not in own), key=lambda use: use[:2])
    for block in (node for node in ast.walk(tree) if isinstance(node, ast.With) and _opens_when(node)):
        start, end = block.body[0].lineno, block.end_lineno or block.lineno
        confined = _lines_confined_by_hand(block)
        for line, stores, name in uses:
            if not stores or not start <= line <= end or line in confined:
                continue
            had_value = any(at < block.lineno and stored and other == name for at, stored, other in uses)
            read_next = next((not stored for at, stored, other in uses if at > end and other == name), False)
            if had_value and read_next:
                raise InputError(
                    f"Line {first_line + line - 1} changes the Python variable {name!r} under `when`. "
                    "That changes it for every trial, since `when` confines only rolls and the state. "
                    f"Write `{name} = mc.where(condition, new_value, {name})` instead."
                )


def _names(target: ast.AST) -> list[str]:
    return [node.id for node in ast.walk(target) if isinstance(node, ast.Name)]


def _uses(tree: ast.AST) -> list[tuple[int, bool, str]]:
    """Each use of a variable: its line, whether it stores, and its name."""
    uses = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            uses.append((node.lineno, isinstance(node.ctx, ast.Store), node.id))
        elif isinstance(node, ast.arg):
            uses.append((node.lineno, True, node.arg))
        elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            uses.append((node.lineno, False, node.target.id))
    return uses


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
