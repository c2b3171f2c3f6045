"""The metrics of a skirmish, by side and by figure."""

from montecarlo.scenario import Column, Metric, State, lift, maximum
from montecarlo.scenario.party import SIDES, by_name, length_metric, win_metrics
from montecarlo.shattered.combat.battlefield import Battlefield, Fighter
from montecarlo.shattered.combat.initiative import A_LEADS, B_LEADS

_WITH_DEFEATS = "The mean includes defeats, which leave 0 hp."


def metrics(battle: Battlefield, s: State) -> dict[str, Metric]:
    forces, limit = battle.forces(s), f"{battle.step_limit():,} rounds"
    found = {
        **win_metrics(
            [battle.is_beaten(forces[side]) for side in SIDES],
            [_called(side, forces[side]) for side in SIDES],
        ),
        "rounds": length_metric(s.steps, "rounds", limit, "the length of the battle"),
        "a_led_first": Metric(s.initiative.a_led_first, "the chance that a wins the first initiative roll"),
        "redeterminations": Metric(s.initiative.redeterminations, "redeterminations of initiative"),
        "initiative_shifts": Metric(s.initiative.shifts, "redeterminations that change the order"),
    }
    if battle.scale == "mass":
        heroic = s.steps * battle.rules.mass_rounds
        found["heroic_rounds"] = length_metric(heroic, "rounds", limit, "the fighting that it stands for")
    for side in SIDES:
        found |= _of_force(battle, side, forces[side])
    for force in forces.values():
        for who in force if len(force) > 1 else ():
            found |= {
                f"{who.label}_down": Metric(~who.alive, f"the chance that {who.name} falls"),
                f"{who.label}_hp": Metric(who.state.hp, f"{who.name}'s hp at the end", unit="hp"),
                f"{who.label}_hits": Metric(who.state.hits, f"hits by {who.name}"),
                f"{who.label}_dead": Metric(_is_dead(battle, who), f"the chance that {who.name} dies"),
            }
    return by_name(found, {who.label: who.name for force in forces.values() for who in force})


def _called(side: str, force: list[Fighter]) -> str:
    return force[0].name if len(force) == 1 else side


def _is_dead(battle: Battlefield, who: Fighter) -> Column:
    return ~who.alive if battle.rules.zero_hp_kills else lift(battle.has_death and who.state.dead)


def _of_force(battle: Battlefield, side: str, force: list[Fighter]) -> dict[str, Metric]:
    name = _called(side, force)
    found = {
        "losses": Metric(lift(sum(~who.alive for who in force)), f"figures that {side} loses"),
        "hp": Metric(
            sum(who.state.hp for who in force), f"{name}'s hp left", unit="hp", caveat=_WITH_DEFEATS
        ),
        "armour_hp": Metric(sum(who.state.armour_hp for who in force), f"{name}'s armour left", unit="hp"),
        "hits": Metric(sum(who.state.hits for who in force), f"hits by {name}"),
        "wasted_actions": Metric(
            sum(who.state.wasted for who in force), f"{name}'s declared actions that come to nothing"
        ),
        "dead": Metric(lift(sum(_is_dead(battle, who) for who in force)), f"deaths on side {side}"),
    }
    if battle.scale == "mass":
        lost = sum((who.figure.hp - who.state.hp) * who.figure.troops // who.figure.hp for who in force)
        found["troops_lost"] = Metric(lost, f"troops that {side} loses, in step with its units' hp")
    if breakable := {who.shelter for who in force if battle.shelter_of(who).hp}:
        fallen = sum(force[0].shelters[piece] == 0 for piece in sorted(breakable))
        found["cover_destroyed"] = Metric(lift(fallen), f"pieces of {side}'s cover destroyed")
    return {f"{side}_{key}": metric for key, metric in found.items()}


def timelines(battle: Battlefield, s: State) -> dict[str, Metric]:
    forces, found = battle.forces(s), {}
    for side, leads in zip(SIDES, (A_LEADS, B_LEADS), strict=True):
        standing = lift(sum(who.standing for who in forces[side]))
        found[f"{side}_standing"] = Metric(standing, f"{side}'s figures on the field")
        found[f"{side}_has_initiative"] = Metric(
            (s.initiative.lead == leads) | (battle.besieger == side),
            f"the chance that {side} holds the initiative, by roll or siege",
        )
    fronts = sum(maximum(*(who.standing * who.state.advance for who in force)) for force in forces.values())
    ended = battle.is_over(forces)
    found["gap"] = Metric(
        ~ended * maximum(battle.distance - fronts, 0), "the gap between the fronts", unit="units"
    )
    return found
