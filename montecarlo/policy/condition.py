"""A tactic's condition, such as "fatigue >= 5 and hexes_left > 3". It is parsed, and never run as code."""

import ast
import math
import operator
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, NoReturn

import numpy as np

from montecarlo.errors import InputError, suggest

MAX_CONDITION_LENGTH = 400
_TYPESET = str.maketrans({"≥": ">=", "≤": "<=", "≠": "!=", "−": "-", "–": "-", "×": "*"})
_ARITHMETIC: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_COMPARISONS: dict[type, Callable[..., Any]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_TRUTHS = {"true": True, "false": False}
_GRAMMAR = (
    "A condition compares names and numbers with < <= == != >= >, may use + - * / and brackets, and joins "
    'tests with and, or and not, as in "fatigue >= 5 and hexes_left > 3".'
)


@dataclass(frozen=True)
class Condition:
    text: str
    names: frozenset[str] = field(init=False, compare=False, repr=False)
    _tree: ast.expr = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        if len(self.text) > MAX_CONDITION_LENGTH:
            raise InputError(f"A condition is past the limit of {MAX_CONDITION_LENGTH} characters.")
        try:
            tree = ast.parse(" ".join(self.text.translate(_TYPESET).casefold().split()), mode="eval").body
        except (SyntaxError, ValueError, MemoryError):
            self._refuse(f"cannot be read. {_GRAMMAR}")
        names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} - _TRUTHS.keys()
        object.__setattr__(self, "_tree", tree)
        object.__setattr__(self, "names", frozenset(names))
        self._is_test(tree, None)

    def check(self, seen: Collection[str], flags: Collection[str]) -> None:
        """Refuse a name that is not among those `seen`, and a number where a yes or no belongs."""
        for name in sorted(self.names - set(seen)):
            self._refuse(f"asks for {name!r}, which this choice does not see. {suggest(name, seen)}")
        self._require_test(self._tree, flags)

    def holds(self, seen: Mapping[str, Any]) -> Any:
        """Whether it holds, for values that are all numpy arrays or all columns."""
        try:
            return _value(self._tree, seen)
        except ZeroDivisionError:
            self._refuse("divides by zero.")

    def _is_test(self, node: ast.expr, flags: Collection[str] | None) -> bool:
        """Whether it is a yes or no. Until the `flags` are known, any name may be one."""
        match node:
            case ast.Name(name):
                return flags is None or name in flags or name in _TRUTHS
            case ast.Constant(int() | float() as number) if abs(number) < 1e15 and math.isfinite(number):
                return False
            case ast.BoolOp(_, parts):
                return all(self._require_test(part, flags) for part in parts)
            case ast.UnaryOp(ast.Not(), part):
                return self._require_test(part, flags)
            case ast.Compare(left, tests, rights) if all(type(test) in _COMPARISONS for test in tests):
                parts = [left, *rights]
            case ast.BinOp(left, op, right) if type(op) in _ARITHMETIC:
                parts = [left, right]
            case ast.UnaryOp(op, part) if type(op) in _ARITHMETIC:
                parts = [part]
            case _:
                self._refuse(f"has {ast.unparse(node)!r}, which is not allowed. {_GRAMMAR}")
        for part in parts:
            self._is_test(part, flags)
        return isinstance(node, ast.Compare)

    def _require_test(self, node: ast.expr, flags: Collection[str] | None) -> bool:
        if not self._is_test(node, flags):
            number = ast.unparse(node)
            self._refuse(f"uses the number {number!r} as a yes or no. Compare it, as in '{number} > 0'.")
        return True

    def _refuse(self, reason: str) -> NoReturn:
        raise InputError(f"The condition {self.text!r} {reason}") from None


def _value(node: ast.expr, seen: Mapping[str, Any]) -> Any:
    def number(part: ast.expr) -> Any:
        return _value(part, seen) * 1  # numpy will not do arithmetic on a yes or no

    match node:
        case ast.Name(name):
            return _TRUTHS[name] if name in _TRUTHS else seen[name]
        case ast.BoolOp(op, parts):
            join = np.logical_and if isinstance(op, ast.And) else np.logical_or
            return reduce(join, [_value(part, seen) for part in parts])
        case ast.UnaryOp(ast.Not(), part):
            return np.logical_not(_value(part, seen))
        case ast.UnaryOp(op, part):
            return _ARITHMETIC[type(op)](number(part))
        case ast.BinOp(left, op, right):
            return _ARITHMETIC[type(op)](number(left), number(right))
        case ast.Compare(left, tests, rights):
            sides = [number(part) for part in (left, *rights)]
            passed = [_COMPARISONS[type(test)](*sides[n : n + 2]) for n, test in enumerate(tests)]
            return reduce(np.logical_and, passed)
    assert isinstance(node, ast.Constant)
    return node.value
