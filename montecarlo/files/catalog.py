"""The scenarios that have names: the built-in ones, and those of plugins."""

import sys
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path
from types import ModuleType

from pydantic import PydanticUndefinedAnnotation, PydanticUserError

from montecarlo.disk import StrPath, read_text
from montecarlo.errors import InputError, suggest
from montecarlo.params.names import fold
from montecarlo.scenario import NameTable, Params, Scenario
from montecarlo.scenario.function import class_of, functions_in, is_function

_GAMES = ("gurps", "adnd", "shattered")
_plugins: dict[Path, list[type[Scenario]]] = {}
_folders: set[Path] = set()


def scenario_classes() -> dict[str, type[Scenario]]:
    """The built-in scenarios and those of loaded plugins, by name."""
    return _by_name(_built_in(_GAMES))


def scenario_class(name: str) -> type[Scenario]:
    """The scenario of that name in any spelling. A class in the user's own notebook or script will do."""
    # Only the scenario that the name points to is imported: "gurps.ski_run" is gurps.SkiRun.
    game, _, own = fold(name).partition(".")
    known = _by_name(_built_in([game] if game in _GAMES else [], own.replace(" ", "")))
    for classes in (known, {each.scenario_name: each for each in own_scenarios()}):
        if found := NameTable(classes).name_of(name):
            return classes[found]
    raise InputError(
        f"There is no scenario {name[:100]!r}. {suggest(name, scenario_classes())} "
        "A scenario of your own needs --plugin FILE.py."
    )


def own_scenarios(base: type[Scenario] = Scenario) -> Iterator[type[Scenario]]:
    """The classes that the user has defined in this notebook or script, each after any that it redefines."""
    for each in base.__subclasses__():
        if each.__module__ == "__main__":
            yield each
        yield from own_scenarios(each)


def load_plugin(path: StrPath) -> list[type[Scenario]]:
    """Run a Python file and list its scenarios: those in its SCENARIOS, or else all that it defines."""
    source = read_text(path)
    file = Path(path).expanduser().resolve()
    if file.suffix.casefold() != ".py":
        raise InputError(f"{path}: A plugin is a Python file, with a name that ends in .py.")
    if file not in _plugins:
        found = _scenarios_in(_executed(source, file), path)
        taken = {fold(name) for name in scenario_classes()}
        for each in found:
            if fold(each.scenario_name) in taken:
                raise InputError(
                    f"{path}: The name {each.scenario_name!r} is taken. "
                    f"Give {each.__name__} another scenario_name."
                )
            taken.add(fold(each.scenario_name))
        _plugins[file] = found
    return _plugins[file]


def plugin_folders() -> set[Path]:
    """Where the user's own code is, counting a plugin that failed to load."""
    return _folders


def _built_in(games: Iterable[str], only: str | None = None) -> list[type[Scenario]]:
    modules = [import_module(f"montecarlo.{game}") for game in games]
    return [getattr(game, name) for game in modules for name in game.SCENARIOS if only in (None, fold(name))]


def _by_name(built_in: list[type[Scenario]]) -> dict[str, type[Scenario]]:
    return {each.scenario_name: each for listed in (built_in, *_plugins.values()) for each in listed}


def _executed(source: str, file: Path) -> ModuleType:
    module = ModuleType(f"montecarlo_plugin_{len(_plugins)}")
    module.__file__ = str(file)
    _folders.add(file.parent)
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    # Annotations are resolved through sys.modules. Once the module is out of it again, its classes are
    # pickled by value, as a notebook's are, so that workers need no copy of the file.
    sys.modules[module.__name__] = module
    try:
        exec(compile(source, file, "exec"), vars(module))
        for each in _defined_in(module, Params):
            each.model_rebuild()
    except SystemExit as error:
        raise InputError(f"{file}: A plugin must not raise SystemExit, or call exit().") from error
    except (PydanticUndefinedAnnotation, PydanticUserError) as error:
        raise InputError(f"{file}: {error.message}") from error
    finally:
        del sys.modules[module.__name__]
    return module


def _defined_in(module: ModuleType, base: type[Params]) -> list[type[Params]]:
    classes = dict.fromkeys(each for each in vars(module).values() if isinstance(each, type))
    return [each for each in classes if issubclass(each, base) and each.__module__ == module.__name__]


def _scenarios_in(module: ModuleType, path: StrPath) -> list[type[Scenario]]:
    public = [each for each in _defined_in(module, Scenario) if not each.__name__.startswith("_")]
    # Beside a class, a function of `dice` is taken for its helper.
    found = getattr(module, "SCENARIOS", public or functions_in(module))
    if isinstance(found, list | tuple):
        found = [class_of(each) if is_function(each) else each for each in found]
    if not isinstance(found, list | tuple) or not all(
        isinstance(each, type) and issubclass(each, Scenario) for each in found
    ):
        raise InputError(f"{path}: SCENARIOS must be a list of scenarios, as in SCENARIOS = [MyRule].")
    if not found:
        raise InputError(
            f"{path}: This defines no scenario. It needs a `class MyRule(mc.Scenario):`, or a "
            "`def my_rule(dice, skill=12):` with a default for each parameter."
        )
    return list(found)
