"""The numbers of the base game, which every GURPS scenario uses."""

from typing import Annotated

from pydantic import Field

from montecarlo.scenario import NameTable, Params, param

_FiveLevels = Annotated[tuple[Annotated[float, Field(gt=0)], ...], Field(min_length=5, max_length=5)]


class BaseRules(Params):
    """Success rolls, encumbrance, skill defaults, defences and the traits that add to rolls."""

    always_succeeds: int = param(4, "A roll of this or less succeeds at any target", low=2, high=18)
    always_fails: int = param(17, "A roll of this or more fails at any target", low=3, high=19)
    critical_success: int = param(4, "A roll of this or less is a critical success", low=2, high=18)
    critical_success_widens_at: tuple[int, ...] = param(
        (15, 16), "Each of these targets that is reached widens critical success by 1"
    )
    critical_failure: int = param(18, "A roll of this or more is a critical failure", low=3, high=20)
    critical_failure_widens_at: int = param(15, "At this target or less, critical failure is 1 wider")
    critical_failure_margin: int = param(10, "A failure by this much is critical", low=1)

    encumbrance_loads: _FiveLevels = param(
        (1, 2, 3, 6, 10), "The most that each level of encumbrance carries", unit="× Basic Lift"
    )
    encumbrance_moves: _FiveLevels = param(
        (1, 0.8, 0.6, 0.4, 0.2), "Move at each level of encumbrance", unit="× Basic Move"
    )
    low_pool_divisor: int = param(3, "Under 1/this of their HP or FP, Move and Dodge are halved", low=1)
    skill_defaults: NameTable[int] = param(
        NameTable(Skiing=-6, Skating=-6, Running=-5, Hiking=-5, Sports=-5, Climbing=-5, Survival=-5),
        "The level of a skill that they lack, against its attribute",
    )
    fitness: NameTable[int] = param(
        NameTable({"Fit": 1, "Very Fit": 2, "Unfit": -1}), "What the trait adds to every HT roll"
    )
    balance: NameTable[int] = param(
        NameTable({"Perfect Balance": 4, "Excellent Balance": 3}),
        "What the trait adds to slip rolls and to rolls to stand up",
    )

    dodge_base: int = param(3, "Dodge is this plus whole Basic Speed, less encumbrance", low=-20, high=20)
    parry_base: int = param(3, "Parry is this plus half their weapon skill", low=-20, high=20)
    block_base: int = param(3, "Block is this plus half their Shield skill", low=-20, high=20)
    combat_reflexes: int = param(1, "What Combat Reflexes adds to every defence", low=-20, high=20)
