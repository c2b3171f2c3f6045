"""A plain function of `dice` and its parameters, as a scenario that is over when it has started."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from types import FunctionType, ModuleType
from typing import Any, ClassVar, TypeAlias

from pydantic import create_model
from pydantic.fields import FieldInfo

from montecarlo.engine.language.column import Column, lift
from montecarlo.engine.language.pool import Pool
from montecarlo.engine.language.roller import Roller
from montecarlo.engine.language.state import State
from montecarlo.engine.program.metrics import DECIMALS
from montecarlo.engine.program.rules import Metric
from montecarlo.errors import InputError
from montecarlo.scenario.base import Scenario

ScenarioLike: TypeAlias = Scenario | Callable[..., Any]
_PLAIN = (bool, int, float, str)


class _Returned(dict[str, Any]):
    """The function's figures as a state. With each metric is whether it is held in billionths."""

    metrics: dict[str, tuple[Metric, bool]]


class FunctionScenario(Scenario):
    _function: ClassVar[Any] = None

    def start(self, dice: Roller) -> Mapping[str, Any]:
        returned = type(self)._function(dice, **dict(self))
        figures = returned if isinstance(returned, Mapping) else {"result": returned}
        if not figures or not all(isinstance(name, str) and _is_figure(figures[name]) for name in figures):
            raise InputError(
                f"{self.scenario_name} must return a number or a yes or no, such as `roll >= 10` or "
                '`pool.total`, or a dict of them by name: {"hit": hit, "damage": damage}.'
            )
        state = _Returned()
        state.metrics = {}
        for name, figure in figures.items():
            metric = figure if isinstance(figure, Metric) else Metric(figure)
            value = lift(metric.value)
            state[f"the {name}"] = (value * 10**DECIMALS + 0.5) // 1 if value._node.real else value
            state.metrics[name] = metric, value._node.real
        return state

    def step(self, s: State, dice: Roller) -> None:
        pass

    def finished(self, s: State) -> Column | bool:
        return True

    def step_limit(self) -> int:
        return 0

    def metrics(self, s: State) -> Mapping[str, Metric]:
        return {
            name: replace(metric, value=s[f"the {name}"] / 10**DECIMALS if is_real else s[f"the {name}"])
            for name, (metric, is_real) in s._layout.metrics.items()
        }


def as_scenario(given: Any) -> Scenario:
    """The scenario of a function, with its defaults. Anything else comes back as it is."""
    return class_of(given)() if is_function(given) else given


def is_function(given: Any) -> bool:
    return isinstance(given, FunctionType | partial)


def functions_in(module: ModuleType) -> list[FunctionType]:
    """The public functions that a module defines and that need nothing but `dice`."""
    own = (each for each in vars(module).values() if isinstance(each, FunctionType))
    return [
        each
        for each in dict.fromkeys(own)
        if each.__module__ == module.__name__ and each.__name__[0] not in "_<" and _takes_dice(each)
        if sum(p.default is p.empty for p in inspect.signature(each).parameters.values()) == 1
    ]


def _takes_dice(function: Any) -> bool:
    return list(inspect.signature(function).parameters)[:1] == ["dice"]


@lru_cache(maxsize=256)
def class_of(function: Any) -> type[Scenario]:
    named = function.func if isinstance(function, partial) else function
    name = getattr(named, "__name__", "rule").strip("<>")
    if not _takes_dice(function):
        raise InputError(f"To be a scenario, {name} must take `dice` first: `def {name}(dice, skill=12):`.")
    _, *parameters = inspect.signature(function).parameters.values()
    fields: dict[str, Any] = {each.name: _field(name, each, named) for each in parameters}
    model = create_model(
        name, __base__=FunctionScenario, __module__=named.__module__, __doc__=named.__doc__ or "", **fields
    )
    model._function = staticmethod(function)
    return model


def _field(name: str, parameter: inspect.Parameter, function: Any) -> tuple[Any, Any]:
    """Its type, which follows from its default unless it is written, and that default."""
    if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
        raise InputError(f"{name} cannot take {parameter}. Name each parameter, as in `skill=12`.")
    default = ... if parameter.default is parameter.empty else parameter.default
    if parameter.annotation is not parameter.empty:
        written = parameter.annotation
        return eval(written, function.__globals__) if isinstance(written, str) else written, default
    if (kind := _type_of(default.default if isinstance(default, FieldInfo) else default)) is None:
        raise InputError(
            f"{name} needs a default or a type for {parameter.name!r}: write `{parameter.name}=12` or "
            f"`{parameter.name}: int`."
        )
    return kind, default


def _type_of(value: Any) -> Any:
    if isinstance(value, Mapping) and value:
        return dict[_type_of_all(value), _type_of_all(value.values())]  # type: ignore[misc]
    if isinstance(value, list | tuple | range) and value:
        return tuple[_type_of_all(value), ...]  # type: ignore[misc]
    return type(value) if hasattr(value, "__get_pydantic_core_schema__") or type(value) in _PLAIN else None


def _type_of_all(values: Any) -> Any:
    kinds = set(map(_type_of, values))
    return float if kinds == {int, float} else (kinds.pop() or Any) if len(kinds) == 1 else Any


def _is_figure(value: Any) -> bool:
    value = value.value if isinstance(value, Metric) else value
    return value is not None and not isinstance(value, Pool | str | list | tuple | Mapping)
