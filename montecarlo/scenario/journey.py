"""What any game's journey needs: a list of scenes for one party, and each member's figures after each."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pydantic import create_model, model_validator

from montecarlo.engine.language.column import Column, lift, where
from montecarlo.engine.language.roller import Roller
from montecarlo.engine.language.state import Counter, State
from montecarlo.engine.program.rules import Metric
from montecarlo.errors import InputError, raise_any, some_of
from montecarlo.params.model import Params, members
from montecarlo.scenario.base import Scenario
from montecarlo.scenario.chain import Chain
from montecarlo.scenario.party import Member, by_name, numbered, party_of

MAX_SCENES, _MAX_SCENES_NAMED = 200, 6
_ENDED_SHORT = "If a journey ends short, its members count from then on as they stood."
# Where scenarios keep those who are the party.
_PARTY_KEY = re.compile(r"^(character|a)(?=[.: ,])")


def settings_of(scenario: type[Scenario]) -> Any:
    """A group of the scenario's own parameters, without the party and the rules."""
    fields: dict[str, Any] = {
        name: (field.annotation, field)
        for name, field in scenario.model_fields.items()
        if name not in ("character", "a", "rules")
    }
    group = create_model(f"{scenario.__name__}Settings", __base__=Params, **fields)
    group.derived_from = scenario.derived_from
    return group


class Scene(Params):
    """A table with one key, which says what kind of scene it is."""

    _is_one_of: ClassVar = True

    @property
    def kind(self) -> str:
        return next(name for name, value in self if value is not None)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(given := [name for name, value in self if value is not None]) != 1:
            has = (
                f"This has {' and '.join(given)}: give each a scene of its own."
                if given
                else "This has none."
            )
            raise InputError(f"A scene is a table with one of {', '.join(type(self).model_fields)}. {has}")
        return self


class Journey(Chain):
    """A party through `scenes`. A game gives it those two parameters, `rules`, and the methods that raise."""

    # The scenario that plays each kind of scene.
    scene_types: ClassVar[Mapping[str, type[Scenario]]] = {}
    # For each kind of scene, the figures of a member that it can change.
    _changes: ClassVar[Mapping[str, Sequence[str]]] = {}
    # For each kind of scene, those of its own metrics that are shown.
    _shown: ClassVar[Mapping[str, Sequence[str]]] = {}
    _most_members: ClassVar[int]

    if TYPE_CHECKING:
        party: Any
        scenes: Any
        rules: Any

    def set_out(self, dice: Roller, place: int) -> dict[str, Any]:
        """What is handed on of one member, as it is before the first scene. It has at least `out`."""
        raise NotImplementedError

    def bring_back(self, scene: Any, end: State, s: State, dice: Roller) -> None:
        """Change `s.party` by a scene's last state, and set `s.stopped` if they can go no further."""
        raise NotImplementedError

    def figures(self, place: int, state: State) -> dict[str, Metric]:
        """One member's metrics."""
        raise NotImplementedError

    def totals(self, s: State) -> dict[str, Metric]:
        """The whole party's metrics."""
        raise NotImplementedError

    def start(self, dice: Roller) -> Mapping[str, Any]:
        party = [self.set_out(dice, place) for place in range(len(self._members))]
        after = [
            [dict.fromkeys(self._changes[scene.kind], Counter) for _ in party] for scene in self.scenes[:-1]
        ]
        return {"party": party, "stopped": False, "after": after}

    def sequence(self) -> Mapping[str, Scenario]:
        return self._sequence

    def leave(self, scene: Any, end: State, s: State, dice: Roller) -> None:
        self.bring_back(scene, end, s, dice)
        s.stopped |= ~lift(scene.finished(end))
        number = self._numbers[s.stage]
        for place, after in enumerate(s.after[number] if number < len(s.after) else ()):
            figures = self.figures(place, s.party[place])
            for name in self._changes[self._kind(s)]:
                after[name] += figures[name].value

    def finished(self, s: State) -> Column:
        return lift(s.stopped | (sum(~state.out for state in s.party) == 0))

    def metrics(self, s: State) -> Mapping[str, Metric]:
        completed = Metric(s.steps == len(self.scenes), "the chance that the journey is completed")
        metrics = {"completed": completed, **self.totals(s)}
        for number, name in enumerate(self._sequence):
            meaning = f"the chance that it ends short in {name}"
            metrics[f"scene{number + 1}_fails"] = Metric(s.steps == number, meaning)
        metrics |= self._by_member(s)
        for number in range(len(self.scenes)):
            metrics |= self._of_scene(s, number)
        return by_name(metrics, numbered(who.name for who in self._members))

    def timelines(self, s: State) -> Mapping[str, Metric]:
        going = Metric(~self.finished(s), "the chance that the party can go on")
        return by_name({"going": going, **self._by_member(s)}, numbered(who.name for who in self._members))

    def notes(self) -> list[str]:
        """Each says which scenes it is of, unless it is of several kinds, as a note on a sheet is."""
        if len(self.scenes) == 1:
            return super().notes()
        by_note: dict[str, list[int]] = {}
        for number, scene in enumerate(self._sequence.values()):
            for note in scene.notes():
                by_note.setdefault(note, []).append(number)
        notes = []
        for note, numbers in by_note.items():
            listed = some_of((str(number + 1) for number in numbers), _MAX_SCENES_NAMED)
            is_general = len({self.scenes[number].kind for number in numbers}) > 1
            notes.append(note if is_general else f"{'Scenes' if numbers[1:] else 'Scene'} {listed}: {note}")
        return [*notes, _ENDED_SHORT]

    @model_validator(mode="after")
    def _check_scenes(self) -> Self:
        _ = self._sequence
        return self

    def _by_member(self, s: State) -> dict[str, Metric]:
        return {
            f"member{place + 1}_{name}": figure
            for place, state in enumerate(s.party)
            for name, figure in self.figures(place, state).items()
        }

    def _of_scene(self, s: State, number: int) -> dict[str, Metric]:
        """Its own metrics, and the members after it. After the last scene they are as at the end."""
        name, kind, key = self._names[number], self.scenes[number].kind, f"scene{number + 1}"
        there = f"in scene {number + 1}" + (", counting 0 if it is not reached" if number else "")
        metrics = {
            f"{key}_{own}": replace(metric, meaning=f"{metric.meaning} {there}", caveat="", caveat_about="")
            for own in self._shown[kind]
            if (metric := s.scenes[name].get(own))
        }
        for place, after in enumerate(s.after[number] if number < len(s.after) else ()):
            figures = self.figures(place, s.party[place])
            for own in self._changes[kind]:
                last = lift(figures[own].value)
                value = Column((after[own] + where(s.steps < number, last, 0))._node, last._is_flag)
                meaning = f"{figures[own].meaning} after {name}"
                metrics[f"{key}_member{place + 1}_{own}"] = Metric(value, meaning, unit=figures[own].unit)
        return metrics

    def _prefixes(self) -> list[str]:
        return [f"scene{number}" for number in range(1, len(self.scenes) + 1)]

    def _kind(self, s: State) -> str:
        return str(self.scenes[self._numbers[s.stage]].kind)

    def _parameters(self, scene: Any) -> dict[str, Any]:
        """The keywords of the scenario that plays a scene."""
        key = "a" if "a" in self.scene_types[scene.kind].model_fields else "character"
        return {**dict(getattr(scene, scene.kind)), key: self._cast(), "rules": self.rules}

    def _cast(self, **changes: Any) -> Any:
        """The party for a scene, under the names that it has in every scene."""
        names = {who.key: who.name for who in self._members if self._count_of(who.key) == 1}
        is_many = isinstance(self.party, tuple)
        keys = [f"party.{number + 1}" for number in range(len(self.party))] if is_many else ["party"]
        cast = tuple(
            each.model_copy(update={"name": each.name or names.get(key, ""), **changes})
            for key, each in zip(keys, members(self.party), strict=True)
        )
        return cast if is_many else cast[0]

    def _count_of(self, key: str) -> int:
        return sum(who.key == key for who in self._members)

    def _key_of(self, name: str, key: str) -> str:
        """It also serves for a message that starts with a key."""
        number = self._numbers[name]
        if _PARTY_KEY.match(key):
            return _PARTY_KEY.sub("party", key)
        return f"scenes.{number + 1}.{self.scenes[number].kind}.{key}"

    @cached_property
    def _members(self) -> list[Member[Any]]:
        return party_of(self.party, "party", self._most_members, alone="the traveller")

    @cached_property
    def _names(self) -> list[str]:
        kinds = (scene.kind.replace("_", " ") for scene in self.scenes)
        return [f"scene {number} ({kind})" for number, kind in enumerate(kinds, start=1)]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self._names)}

    @cached_property
    def _sequence(self) -> dict[str, Scenario]:
        sequence, faults = {}, []
        for name, scene in zip(self._names, self.scenes, strict=True):
            parameters = self._parameters(scene)
            try:
                sequence[name] = self.scene_types[scene.kind](**parameters)
            except InputError as error:
                faults += [type(error)(self._key_of(name, line)) for line in str(error).splitlines()]
        raise_any(faults)
        return sequence
