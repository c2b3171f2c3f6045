"""`Chain`: a scenario whose steps are whole scenarios."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from montecarlo.engine.chain.program import ChainProgram
from montecarlo.engine.language.column import Column, Value
from montecarlo.engine.language.roller import Roller
from montecarlo.engine.language.state import Counter, CounterRef, Group, State, flatten
from montecarlo.engine.program.rules import Metric
from montecarlo.errors import InputError, suggest
from montecarlo.params.model import members
from montecarlo.scenario.base import Scenario


class Chain(Scenario):
    """Scenarios played one after another. Declare each as a parameter, and give it `start`.

    Its state is what is handed on, and `s.steps` counts the scenes completed.
    docs/guide/chains.md is the guide.
    """

    step_name: ClassVar = "scene"
    _recorded_as: ClassVar = ChainProgram

    def start(self, dice: Roller) -> Mapping[str, Any]:
        """What is handed on, as it is before the first scene."""
        raise self._missing("start(self, dice)", 'return {"hp": 10}')

    def sequence(self) -> Mapping[str, Scenario]:
        """The scenes in order, by name: by default, the parameters that are scenarios or lists of them."""
        scenes = {}
        for name, value in self:
            for number, scene in enumerate(members(value), start=1):
                if isinstance(scene, Scenario):
                    scenes[f"{name}.{number}" if isinstance(value, tuple) else name] = scene
        return scenes

    def enter(self, scene: Any, s: State, dice: Roller) -> Mapping[str, Any]:
        """The scene's first state: its own `start`, with each value that is handed on put in by name.

        `s.stage` is the scene's name.
        """
        carried = {path: s._values[path] for path, _ in flatten(s._layout)}
        return _overlaid(scene.start(dice), carried, "")  # type: ignore[no-any-return]

    def leave(self, scene: Any, end: State, s: State, dice: Roller) -> None:
        """Change `s` by the scene's last state: by default, take each value that has the same name.

        A Counter gains its namesake's total.
        """
        last = dict(flatten(end._layout))
        for path, group, key in _leaves(s):
            if path in last and not isinstance(group[key], CounterRef):
                group[key] = end._values[path]
            elif path in last and not (isinstance(last[path], Counter) or last[path] is Counter):
                group[key] += end._values[path]

    def finished(self, s: State) -> Column | bool:
        """Whether the chain has failed. It is asked before the first scene and after each."""
        return False

    def metrics(self, s: State) -> Mapping[str, Metric | Value]:
        """By default `completed`, what is handed on, and the scenes' metrics, which are in `s.scenes`."""
        metrics: dict[str, Metric | Value] = {
            "completed": Metric(s.steps == self.step_limit(), "the chance that every scene is completed")
        }
        metrics |= {path.replace(".", "_"): group[key] for path, group, key in _leaves(s)}
        for number, (prefix, (name, own)) in enumerate(zip(self._prefixes(), s.scenes.items(), strict=True)):
            metrics[f"{prefix}_fails"] = Metric(
                s.steps == number, f"the chance that it ends short in the scene {name!r}"
            )
            for key, metric in own.items():
                about = metric.caveat_about and f"{prefix}_{metric.caveat_about}"
                meaning = f"{metric.meaning} in the scene {name!r}"
                meaning += ", counting 0 if it is not reached" if number else ""
                metrics[f"{prefix}_{key}"] = replace(metric, meaning=meaning, caveat_about=about)
        return metrics

    def step_limit(self) -> int:
        return len(self.sequence())

    def moment(self, step: int) -> str:
        return list(self.sequence())[step]

    def tactics_goal(self) -> Mapping[str, Any]:
        return {"maximize": "completed"}

    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for scene in self.sequence().values() for note in scene.notes()))

    def _prefixes(self) -> list[str]:
        """What each scene's metrics start with."""
        return [name.replace(".", "") for name in self.sequence()]

    def _cut_off_share(self, metric: str, shares: Mapping[str, float]) -> float:
        """A scene's metrics are settled before a later scene can be cut off."""
        prefixes = self._prefixes()
        own = [number for number, prefix in enumerate(prefixes) if metric.startswith(f"{prefix}_")]
        later = prefixes[own[-1] + 1 :] if own else []
        return super()._cut_off_share(metric, shares) - sum(shares.get(f"{each}_fails", 0) for each in later)

    def _key_of(self, name: str, key: str) -> str:
        """Where the chain keeps a scene's tactic."""
        return f"{name}.{key}"

    def _check_names(self, handed_on: Any, states: Sequence[Any]) -> None:
        """A misspelt name would otherwise be handed to nobody, unseen."""
        if type(self).enter is Chain.enter and type(self).leave is Chain.leave:
            known = {path for state in states for path, _ in flatten(state)}
            for path in (path for path, _ in flatten(handed_on) if path not in known):
                raise InputError(
                    f"No scene has {path!r} in its state, to hand on. {suggest(path, sorted(known))}"
                )


def _overlaid(layout: Any, carried: Mapping[str, Any], prefix: str) -> Any:
    if isinstance(layout, Group):
        own = _overlaid(layout._leaves(), carried, prefix)
        return layout._kept_in(State({str(key): each for key, each in own.items()}, own, writable=False))
    if isinstance(layout, Mapping):
        return {key: _overlaid(part, carried, f"{prefix}{key}.") for key, part in layout.items()}
    if isinstance(layout, list | tuple):
        return [_overlaid(part, carried, f"{prefix}{place}.") for place, part in enumerate(layout)]
    value = carried.get(prefix[:-1], layout)
    return layout if isinstance(value, CounterRef) else value


def _leaves(s: State) -> Iterator[tuple[str, State, Any]]:
    """Each value's path, its group and its key there."""
    for key in s._layout if isinstance(s._layout, Mapping) else range(len(s)):
        if isinstance(part := s[key], Group):
            part = State(s._values, part._leaves(), s._writable, f"{s._prefix}{key}.")
        if isinstance(part, State):
            yield from _leaves(part)
        else:
            yield f"{s._prefix}{key}", s, key
