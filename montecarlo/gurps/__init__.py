"""GURPS house rules for bad footing and strategic movement."""

import lazy_loader

from montecarlo.gurps.character.character import SHEET_READERS, Character

# The public names are in __init__.pyi. Each is imported on first use, so a march loads no rule of combat.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

SCENARIOS = ("March", "Retreat", "Fight", "Crossing", "SkiRun", "Race", "Journey", "RulingOdds")


def _read_gcs(text: str) -> Character | None:
    from montecarlo.gurps.gcs.reader import character_in

    return character_in(text)


SHEET_READERS.append(_read_gcs)
