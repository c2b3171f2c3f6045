"""gurps.journey: a party through marches, rests, crossings, ski runs and fights."""

from collections.abc import Mapping
from functools import cached_property
from types import SimpleNamespace
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from montecarlo.engine.chain.choices import ALSO_SEEN
from montecarlo.errors import InputError, under_key
from montecarlo.gurps.character.character import Stats
from montecarlo.gurps.combat.fighter import SWORDSMAN, Fighter
from montecarlo.gurps.combat.wounds import Wounds
from montecarlo.gurps.ground.slips import Actor
from montecarlo.gurps.scenarios.crossing import Crossing
from montecarlo.gurps.scenarios.fight import MAX_A_SIDE, Fight
from montecarlo.gurps.scenarios.journey.scenes import JourneyRules, JourneyScene, Rest
from montecarlo.gurps.scenarios.march import March
from montecarlo.gurps.scenarios.ski_run import SkiRun
from montecarlo.gurps.strategic.hexes import Marcher, StrategicMovement
from montecarlo.scenario import (
    Metric,
    OneOrMany,
    Roller,
    State,
    any_of,
    clamp,
    journey,
    members,
    param,
    possible,
    when,
    words,
)

A_DAY_IN_THE_SNOW: Any = (
    {"march": {"pace": 2, "route": [{"hexes": 10, "ground": "medium snow"}]}},
    {"rest": 10},
    {"crossing": {}},
    {"fight": {}},
)
_HARM = ("injury", "out", "dead")


class Journey(journey.Journey):
    """A party's whole adventure. The default is a march in snow, a rest, a crossing of ice, and a fight."""

    scenario_name: ClassVar = "gurps.journey"
    main_parameters: ClassVar = (
        "scenes.1.march.pace",
        "scenes.1.march.route.1.hexes",
        "scenes.2.rest",
        "scenes.3.crossing.pace",
        "scenes.4.fight.b.count",
        "scenes.4.fight.ground",
        "party.count",
        "party.footwear",
        "rules.wounds",
    )
    to_shrink: ClassVar = (
        'To shrink it, set rules.wounds = "simple", or use fewer members, foes, HP or seconds.'
    )
    scene_types: ClassVar = {
        "march": March,
        "rest": Rest,
        "crossing": Crossing,
        "ski_run": SkiRun,
        "fight": Fight,
    }
    _changes: ClassVar = {
        "march": ("fatigue", *_HARM),
        "rest": ("fatigue",),
        "crossing": _HARM,
        "ski_run": (),
        "fight": _HARM,
    }
    _shown: ClassVar = {
        "march": ("seconds", "in_time"),
        "rest": (),
        "crossing": ("seconds", "falls"),
        "ski_run": ("seconds", "falls"),
        "fight": ("seconds", "a_falls", "b_out"),
    }
    _most_members: ClassVar = MAX_A_SIDE

    rules: JourneyRules = JourneyRules()
    party: OneOrMany[Fighter] = param(SWORDSMAN, "Who goes: one character, or a list")
    scenes: Annotated[tuple[JourneyScene, ...], Field(min_length=1, max_length=journey.MAX_SCENES)] = param(
        tuple(JourneyScene(**scene) for scene in A_DAY_IN_THE_SNOW), "What they go through, in order"
    )
    when_one_collapses: Literal["halt", "leave him"] = param(
        "halt", "What a party does on a march: end the journey, or go on without that member"
    )

    def set_out(self, dice: Roller, place: int) -> dict[str, Any]:
        """`survived` is the multiples of his HP below zero for which he has rolled against death."""
        fighter, hp = self._members[place].character, self._stats[place].hp
        flags = dict.fromkeys(("collapsed", "out", "dead"), False)
        return {"fatigue": fighter.fatigue, "hp": hp - fighter.injury, "survived": 0, **flags}

    def enter(self, scene: Any, s: State, dice: Roller) -> Mapping[str, Any]:
        kind, party = self._kind(s), self._marchers(s)
        if kind in ("march", "rest"):
            first = dict(scene.start(dice))
            for who, state in zip(party, first["party"], strict=True):
                state |= {"fatigue": who.state.fatigue, "out": who.state.out}
        elif kind == "fight":
            sides = scene.fighters_at_start({"a": [self._as_fighter(who) for who in party]})
            first = {**scene.start(dice), **sides}
        else:
            slowed = self._marching.is_slowed
            first = scene.start(
                dice, [SimpleNamespace(slowed=slowed(who), out=who.state.out) for who in party]
            )
        if kind in ("march", "crossing"):
            for who, state in zip(party, first["party"], strict=True):
                state |= {"hp": who.state.hp, "least_hp": self._least_hp(who.stats)}
        if kind in ("crossing", "fight"):
            for who in party:
                with when(~who.is_out & self._marching.is_slowed(who)):
                    dice.say(f"{who.name} is slowed by fatigue")
        unchanged = {"crossing": ["fatigue"], "fight": ["fatigue"], "ski_run": ["fatigue", "hp"]}.get(
            kind, []
        )
        prefixes = [""] if len(party) == 1 else [f"member{place + 1}_" for place in range(len(party))]
        seen = {
            prefix + name: who.state[name]
            for name in unchanged
            for prefix, who in zip(prefixes, party, strict=True)
        }
        return {**first, ALSO_SEEN: seen}

    def bring_back(self, scene: Any, end: State, s: State, dice: Roller) -> None:
        kind = self._kind(s)
        if kind in ("crossing", "ski_run"):
            s.stopped |= ~scene.got_through(end)
        for who, last in zip(self._marchers(s), end.a if kind == "fight" else end.party, strict=True):
            state, was_in = who.state, ~who.is_out
            if "fatigue" in last:
                state.fatigue = clamp(last.fatigue, 0, self._most_fatigue(who))
            if "hp" in last:
                state.hp = clamp(last.hp, self._least_hp(who.stats), who.stats.hp)
            collapses = self._marching.has_collapsed(who) & (kind == "march")
            if kind == "fight":
                state.out, state.dead = last.out, last.dead
            elif "hp" in last:
                self._feel_injury(dice, who)
            if "hp" in last:
                state.survived = self._wounds.multiples_below_zero(self._actor(who))
            with when(collapses):
                if possible():
                    state.collapsed, state.out = True, True
                    s.stopped |= scene.when_one_collapses == "halt"
            with when(was_in & (kind != "rest")):
                plight = words(state.out + state.dead, ("", ", and is out", ", and is dead"))
                dice.say(f"{who.name} ends it with fatigue {state.fatigue} and {state.hp} HP{plight}")

    def figures(self, place: int, state: State) -> dict[str, Metric]:
        name = self._members[place].name
        return {
            "fatigue": Metric(state.fatigue, f"{name}'s fatigue"),
            "injury": Metric(self._stats[place].hp - state.hp, f"{name}'s injury", unit="HP"),
            "collapsed": Metric(state.collapsed, f"the chance that {name} collapses"),
            "out": Metric(state.out, f"the chance that {name} is out"),
            "dead": Metric(state.dead, f"the chance that {name} is dead"),
        }

    def totals(self, s: State) -> dict[str, Metric]:
        seconds = sum(own["seconds"].value for own in s.scenes.values())
        return {
            "collapsed": Metric(
                any_of(each.collapsed for each in s.party), "the chance that anyone collapses"
            ),
            "anyone_dead": Metric(any_of(each.dead for each in s.party), "the chance that anyone dies"),
            "out": Metric(
                sum(each.out for each in s.party), "members who are collapsed, unconscious or dead"
            ),
            "dead": Metric(sum(each.dead for each in s.party), "deaths in the party"),
            "seconds": Metric(
                seconds, "time taken", unit="s", caveat="The mean includes journeys that end short."
            ),
        }

    def notes(self) -> list[str]:
        notes, kinds = super().notes(), {scene.kind for scene in self.scenes}
        if "ski_run" in kinds and any(each.footwear != "skis" for each in members(self.party)):
            notes.append("Everyone is assumed to put on skis for a ski run, and to take them off after it.")
        if self.rules.wounds == "simple":
            notes.append("Under simple wounds nobody dies.")
            if self.rules.fatigue_edition == 4 and "fight" in kinds:
                notes.append("Under simple wounds, low FP halves nothing in a fight.")
        elif "fight" in kinds:
            notes.append("Only deaths from wounds are counted, and not what the winners do to the fallen.")
        return notes

    def _cut_off_share(self, metric: str, shares: Mapping[str, float]) -> float:
        if metric.endswith("collapsed"):  # it is settled by the last march
            marches = [number for number, scene in enumerate(self.scenes, start=1) if scene.march]
            return super()._cut_off_share(f"scene{marches[-1]}_", shares) if marches else 0
        return super()._cut_off_share(metric, shares)

    def _as_fighter(self, who: Marcher) -> dict[str, Any]:
        state, slowed, is_third = who.state, self._marching.is_slowed(who), self.rules.fatigue_edition == 3
        weary = {"slowed": slowed, "tired": False} if is_third else {"tired": slowed}
        return {"injury": who.stats.hp - state.hp, "out": state.out, "dead": state.dead, **weary}

    def _feel_injury(self, dice: Roller, who: Marcher) -> None:
        """What the stumbles or falls of a scene do to him, when it ends."""
        state = who.state
        if self.rules.wounds == "simple":
            state.out |= state.hp <= 0
            return
        with when(~state.out):
            lost = who.stats.hp - state.hp
            self._wounds.face_death(dice, self._actor(who), lost, state.survived, who.label)

    def _actor(self, who: Marcher) -> Actor[Any]:
        sheet = SimpleNamespace(hp=who.stats.hp, death_target=who.stats.death_roll)
        return Actor(who.name, who.label, who.state, None, sheet)  # type: ignore[arg-type]

    def _least_hp(self, stats: Stats) -> int:
        return 0 if self.rules.wounds == "simple" else -self.rules.certain_death * stats.hp

    def _most_fatigue(self, who: Marcher) -> int:
        """A bound, which keeps the range of what is handed on from growing scene by scene."""
        rules, stats = self.rules, who.stats
        pool = max(stats.character.st, stats.fp - min(rules.collapse_at_fp, 0))
        return max(pool + rules.fatigue_per_failure, getattr(stats.character, "fatigue", 0))

    def _marchers(self, s: State) -> list[Marcher]:
        return [
            Marcher(who.name, f"member {place + 1}", self._stats[place], s.party[place])
            for place, who in enumerate(self._members)
        ]

    def _parameters(self, scene: Any) -> dict[str, Any]:
        """The scenes get the party unhurt and fresh, since the journey hands its state on."""
        _ = self._stats
        if scene.kind == "rest":
            return {"minutes": scene.rest, "pace": 1, "character": self._cast(), "rules": self.rules}
        own = super()._parameters(scene)
        if scene.kind == "march":
            own["when_one_collapses"] = own["when_one_collapses"] or self.when_one_collapses
        elif scene.kind == "ski_run":
            own["character"] = self._cast(footwear="skis")
        elif scene.kind == "fight":
            own["a"] = self._cast(injury=0, fatigue=0)
        return own

    @cached_property
    def _stats(self) -> list[Stats]:
        found = []
        for who in self._members:
            with under_key(who.key):
                found.append(Stats(who.character, self.rules))
            if (lost := who.character.injury) >= found[-1].hp * (1 if self.rules.wounds == "simple" else 2):
                raise InputError(
                    f"{who.key}.injury: With {lost} HP lost, {who.name} is in no state to set out."
                )
        return found

    @cached_property
    def _marching(self) -> StrategicMovement:
        return StrategicMovement(rules=self.rules)

    @cached_property
    def _wounds(self) -> Wounds:
        return Wounds(rules=self.rules)
