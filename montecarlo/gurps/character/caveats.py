"""What a character keeps of the reading of his sheet, so that each result can say what bears on it."""

from typing import Literal

from montecarlo.scenario import Params

Topic = Literal["all", "attack", "defence", "footing", "fatigue"]
Source = Literal["st", "striking_st", "lifting_st", "encumbrance"]
FIGHTING: tuple[Topic, ...] = ("attack", "defence")
WHAT_IS_READ = (
    "Characters are read from GCS sheets (.gcs) and rosters (.csv or .xlsx), "
    "and not from GCA files, Foundry exports, templates, libraries or stat blocks."
)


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

    def said_of(self, who: str) -> str:
        return f"The sheet of {who}: {self.text}"
