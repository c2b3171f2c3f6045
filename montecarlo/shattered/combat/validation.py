"""Validates a skirmish's parameters, and gives the notes shown with its results."""

from collections.abc import Iterator

from montecarlo.errors import Fault, Faults, InputError, UnknownNameError, suggest
from montecarlo.scenario.party import SIDES
from montecarlo.shattered.combat.battlefield import PLAIN_COVER, Battlefield
from montecarlo.shattered.figure import Figure


def faults(battle: Battlefield) -> list[Fault]:
    rules = battle.rules
    found = Faults(rules.faults())
    found += battle.condition_faults("rules.intimidation_inflicts", rules.intimidation_inflicts)
    with found.under("ground"):
        if rules.terrains.find(battle.ground, "terrain").height:
            raise InputError(
                f"{battle.ground!r} is an obstacle, not ground to close over. "
                "Make it a figure's cover, or cross it in shattered.crossing."
            )
    for who in battle.labelled().values():
        found += _figure_faults(battle, who.key, who.character)
    return found


def _figure_faults(battle: Battlefield, key: str, figure: Figure) -> Iterator[Fault]:
    yield from battle.condition_faults(f"{key}.conditions", figure.conditions)
    for name, attack in figure.attacks.items():
        yield from battle.condition_faults(f"{key}.{name}.inflicts", attack.inflicts)
    covers = [*PLAIN_COVER, *(name for name, each in battle.rules.terrains.items() if each.cover)]
    if (shelter := battle.shelter_name(figure)) and shelter not in covers:
        yield UnknownNameError(
            f"{key}.cover: {figure.cover!r} is nothing that gives cover. {suggest(figure.cover, covers)}"
        )
    if figure.tactics.challenge_round and "hero" not in figure.traits:
        yield f'{key}.tactics.challenge_round: only a hero issues a challenge. Give them traits = ["hero"].'
    for name in ("challenge_round", "intimidate_round"):
        if (round_ := getattr(figure.tactics, name)) and round_ < figure.arrives:
            yield f"{key}.tactics.{name}: round {round_} is before the arrival, in {figure.arrives}."


def notes(battle: Battlefield) -> list[str]:
    found = []
    for side in SIDES:
        for who in battle.labelled(side).values():
            name, figure = who.name, who.character
            if battle.distance and (barred := battle.footing(figure).barred):
                found.append(f"{name} cannot advance over the {battle.ground}: {barred}.")
            if figure.is_titan and (battle.shelter_name(figure) or figure.tactics.take_cover != "never"):
                found.append(f"{name} is a titan, and gets no cover.")
            if not figure.armour_hp and figure.bare_ac(battle.rules) != figure.ac:
                found.append(f"{name} has no armour hp, so only their armourless AC counts.")
            if figure.arrives > battle.step_limit():
                found.append(f"{name} would arrive after max_rounds, so {side} cannot be beaten.")
    if battle.ambusher != "none" and battle.distance:
        found.append(
            f"The ambush is sprung from {battle.distance} units away, and going first may only mean moving "
            "first. For an ambush at arm's length, set distance to 0."
        )
    if battle.besieger != "none":
        found.append(f"The siege gives {battle.besieger} the initiative, so none is rolled or redetermined.")
    return found
