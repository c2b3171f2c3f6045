"""The notes shown with a crossing's results."""

from collections.abc import Sequence

from montecarlo.gurps.movement.course import Stretch
from montecarlo.gurps.movement.gait import Gait


def gait_notes(who: str, gaits: Sequence[Gait], stretches: Sequence[Stretch]) -> list[str]:
    idle = [set(gait.footing.idle_notes(who)) for gait in gaits]
    # Skates or a trait that serve on one stretch are not idle.
    serving = set.union(*idle) - set.intersection(*idle)
    notes = [note for gait in gaits for note in gait.footing.notes(who) if note not in serving]
    asked = {way for stretch in stretches for way in (stretch.manner, stretch.slope)}
    if "skid" in asked and not any(gait.skids for gait in gaits):
        notes.append("Nothing here is slippery underfoot, so they do not skid.")
    if "cut" in asked and not any(gait.cuts for gait in gaits):
        notes.append("There is no vegetation with HP that they can stand and cut, so they cut nothing.")
    if "headlong" in asked and not any(gait.headlong for gait in gaits):
        notes.append("There is no slope to run down, so they take nothing headlong.")
    if any("slow walk" in gait.intervals for gait in gaits) and not gaits[0].rules.part_interval_rolls:
        notes.append(
            "At a slow walk they roll after each full interval, so a short walk may call for no roll."
        )
    for gait in gaits:
        notes += _of_one(gait)
    return list(dict.fromkeys(notes))


def _of_one(gait: Gait) -> list[str]:
    footing, notes = gait.footing, []
    if gait.cuts:
        damage = footing.stats.character.weapon.damage.rolled_with(footing.stats.thrust, footing.stats.swing)
        notes.append(f"Each blow is assumed to land, and to take its {damage} off the hex's HP as rolled.")
    if gait.climbs and footing.slippery:
        notes.append("They make no slip rolls as they climb: see rules.climbing_feels_footing.")
    if footing.footwear == "skis" and gait.on_foot:
        if gait.rise and not gait.uphill:
            notes.append("They gather no speed downhill here. For gliding, use gurps.ski_run.")
        if footing.slippery and not gait.slips:
            notes.append(
                "Going forward on skis they take ice as snow, with no slip rolls: see rules.skis_slip_on_ice."
            )
    return notes
