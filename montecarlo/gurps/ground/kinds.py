"""Every kind of ground in the footing text, as data."""

from typing import Any

from pydantic import field_validator

from montecarlo.params.names import fold
from montecarlo.params.units import Feet, Inches, Minutes, Yards
from montecarlo.scenario import NameTable, Params, param


class Ground(Params):
    """One kind of ground. What it leaves out comes from the ground that it is `like`, or else is nothing."""

    like: str | None = param(None, "The ground that it takes its other values from")
    kind: str | None = param(None, 'What gear and traits know it as, such as "ice", "snow" or "slope"')
    cost: float | None = param(None, "Extra movement points for each hex", low=0, high=1000)
    move_cap: int | None = param(None, "The most Move that it leaves them", unit="yd/s", low=1)
    bad_footing: int | None = param(None, "Levels of Bad Footing", low=0, high=20)
    fall_penalty: int | None = param(
        None, "Added to footing rolls, in place of its Bad Footing's share; write -2, not 2", low=-50, high=0
    )
    slippery: bool | None = param(None, "Whether it calls for slip rolls; it does if it has a fall_penalty")
    stand_in: str | None = param(None, "The skill that may replace DX in its slip rolls")
    skid_stand_in: str | None = param(None, "The skill that may replace DX when skidding on it")
    slow_walk_every: Minutes | None = param(None, "Time between rolls at a slow walk", unit="min", low=0.02)
    stealth: int | None = param(None, "Added to Stealth")
    camouflage: int | None = param(None, "Added to Camouflage")
    vision: int | None = param(None, "Added to Vision rolls")
    hearing: int | None = param(None, "Added to Hearing rolls")
    cover: int | None = param(None, "Added to ranged attacks on someone in it", high=0)
    hp: int | None = param(None, "What it takes to cut through a hex", unit="HP", low=1)
    trip_every: Yards | None = param(None, "A runner rolls not to trip this often", unit="yd", low=1)
    trip_from: int | None = param(None, "They roll not to trip in a turn of this many hexes", low=1)
    rise: Feet | None = param(None, "How much it rises in a yard", unit="ft", low=0)
    climb: bool | None = param(None, "Whether it must be climbed")
    rungs: bool | None = param(None, "Whether its climb is up a ladder, which is quicker and needs no roll")
    depth: Inches | None = param(None, "A human's depth in it, when no depth is given", unit="in", low=0)
    lurching_footing: int | None = param(None, "Its Bad Footing just after it attacks or dodges", low=0)
    barred: str | None = param(None, "Why it cannot be entered")

    @field_validator("kind")
    @classmethod
    def _in_one_spelling(cls, kind: str | None) -> str | None:
        return kind and fold(kind)


def _like(ground: str, *names: str, **more: Any) -> dict[str, Ground]:
    return dict.fromkeys(names, Ground(like=ground, **more))


_ICE = {"kind": "ice", "stand_in": "Survival (Arctic)", "skid_stand_in": "Sports (Ice Hockey)"}

GROUNDS = NameTable(
    {
        "firm": Ground(kind="firm"),
        "gentle slope": Ground(kind="slope", cost=0.5, bad_footing=0, rise=1),
        "moderate slope": Ground(kind="slope", cost=1, bad_footing=1, rise=2),
        "severe slope": Ground(kind="slope", bad_footing=2, rise=3, climb=True),
        "cliff": Ground(kind="slope", barred="a cliff is beyond these rules"),
        **_like("gentle slope", "gentle stairs"),
        **_like("moderate slope", "moderate stairs", "attic stairs", "cellar stairs"),
        **_like("severe slope", "ship's ladder", "ladder", rungs=True),
        "shallow snow": Ground(kind="snow", cost=0.5, bad_footing=1, stealth=-2, depth=3),
        "medium snow": Ground(kind="snow", cost=1, bad_footing=1, stealth=-2, depth=10),
        "deep snow": Ground(kind="snow", cost=2, bad_footing=2, stealth=-2, depth=24),
        "very deep snow": Ground(kind="snow", move_cap=1, bad_footing=3, stealth=-2, depth=48),
        **_like("very deep snow", "snow to dig through", depth=72, barred="snow so deep must be dug through"),
        "slippery": Ground(kind="slippery", bad_footing=1, fall_penalty=-2, slow_walk_every=4),
        "very slippery": Ground(kind="slippery", bad_footing=2, fall_penalty=-4, slow_walk_every=2),
        "extremely slippery": Ground(kind="slippery", bad_footing=3, fall_penalty=-6, slow_walk_every=1),
        **_like("slippery", "wet floor", "bloodied floor", "sleet"),
        **_like("slippery", "wet foliage", stand_in="Survival (Jungle)"),
        **_like("slippery", "old ice", **_ICE),
        **_like("very slippery", "waxed floor", "greased floor"),
        **_like("very slippery", "new ice", **_ICE),
        **_like("extremely slippery", "oiled floor"),
        "shallow water": Ground(kind="water", cost=1, bad_footing=1, stealth=-2),
        "deep water": Ground(kind="water", move_cap=1, bad_footing=1, stealth=-2),
        **_like("deep water", "water over his head", barred="water deeper than one's height cannot be waded"),
        "packed sand": Ground(kind="sand"),
        **_like("packed sand", "wet sand"),
        "soft sand": Ground(kind="sand", cost=1, bad_footing=1),
        **_like(
            "slippery", "shallow mud",
            kind="mud", cost=1, bad_footing=1, stealth=-2, stand_in="Survival (Swampland)",
        ),
        **_like("shallow mud", "mud"),
        **_like("shallow mud", "deep mud", cost=2),
        "uneven": Ground(kind="uneven", cost=1, bad_footing=1),
        **_like("uneven", "rocks", "loose pebbles", "exposed roots", "body pile", "corpse pile"),
        "minor obstruction": Ground(kind="uneven", cost=1),
        "sparse vegetation": Ground(kind="vegetation"),
        "normal vegetation": Ground(kind="vegetation", hp=25, trip_every=100),
        "dense vegetation": Ground(
            kind="vegetation", cost=1, bad_footing=1, fall_penalty=-2, slippery=False, trip_from=3,
            cover=-2, stealth=3, camouflage=2, vision=-2, hearing=-3, hp=40,
        ),
        "impenetrable vegetation": Ground(
            kind="vegetation", stealth=4, camouflage=4, vision=-6, hearing=-5, hp=65,
            barred="the growth is impenetrable to someone of this size",
        ),
        "ship": Ground(kind="naval", cost=1, bad_footing=1),
        **_like("ship", "boat", "rocking ship", "rocking boat"),
        "huge creature": Ground(kind="creature", cost=1, bad_footing=1, lurching_footing=2),
        **_like("huge creature", "huge creature's back"),
    }
)  # fmt: skip

SLOPES = ("firm", "gentle slope", "moderate slope", "severe slope", "cliff")
SNOWS = ("shallow snow", "medium snow", "deep snow", "very deep snow", "snow to dig through")
VEGETATION = ("sparse vegetation", "normal vegetation", "dense vegetation", "impenetrable vegetation")
