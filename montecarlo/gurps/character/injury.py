"""Injury outside a fight."""

from montecarlo.scenario import State, Value, maximum


def count_injury(state: State, injury: Value) -> None:
    """It has no effect in this scene. On a journey it also comes off the HP that he takes to the next."""
    state.injury += injury
    if "hp" in state:
        state.hp = maximum(state.hp - injury, state.least_hp)
