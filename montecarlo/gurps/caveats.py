"""What a character keeps of the reading of his sheet, so that each result can say what bears on it."""

from operator import attrgetter
from typing import TYPE_CHECKING, Literal

from montecarlo.engine import Params

if TYPE_CHECKING:
    from montecarlo.gurps.character import Character
    from montecarlo.gurps.stats import Stats

Topic = Literal["all", "attack", "defence", "footing", "fatigue"]
Source = Literal["st", "striking_st", "lifting_st", "encumbrance"]
FIGHTING: tuple[Topic, ...] = ("attack", "defence")


class Caveat(Params):
    """Something that the reader dropped or changed, or that GCS would work out afresh."""

    text: str
    topic: Topic = "all"
    # It lapses once the parameter `key` no longer has the `value` that was read.
    key: str = ""
    value: str = ""
    # With a `source`, it waits until an override takes that below `low` or above `high`.
    source: Source | None = None
    low: int = 0
    high: int = 0

    def applies(self, stats: "Stats") -> bool:
        if self.key and written(stats.character, self.key) != self.value:
            return False
        return self.source is None or not self.low <= score(stats, self.source) <= self.high

    def said_of(self, who: str) -> str:
        return f"The sheet of {who}: {self.text}"


def written(character: "Character", key: str) -> str:
    value = attrgetter(key)(character)
    return str(getattr(value, "written", value))


def score(stats: "Stats", source: Source) -> int:
    him = stats.character
    return stats.encumbrance if source == "encumbrance" else him.st + getattr(him.bought, source, 0)
