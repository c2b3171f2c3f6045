"""The outcome of a tuning in words."""

from collections.abc import Sequence

from montecarlo.findings import phrases
from montecarlo.findings.estimates import CaseKey, Numbers
from montecarlo.findings.finding import Passage


def choice(
    numbers: Numbers,
    figures: Passage,
    aim: str,
    limits: str,
    *,
    is_in_doubt: bool,
    equal: Sequence[CaseKey],
    close: Sequence[CaseKey],
) -> tuple[str, Passage]:
    """A headline and a few sentences, for ranked estimates. `aim` follows "To"."""
    first = _named(numbers, numbers.ranking[0])
    if numbers.default is None:
        words = f"Nothing tried keeps {limits}. The nearest is {first}. {figures.text}"
        return "Nothing tried keeps the limits", Passage(words, figures.caveats)
    words = f"To {aim}{f', with {limits}' if limits else ''}, choose {first}. {figures.text}"
    if is_in_doubt:
        words += " That is too near a limit to be sure that it keeps it: try more trials."
    for lead, rivals in (("Just as good", equal), ("Too close to tell from it", close)):
        if rivals:
            words += f" {lead}: {phrases.few((_named(numbers, cell) for cell in rivals), '; ')}."
    return f"The best choice is {first}", Passage(words, figures.caveats)


def _named(numbers: Numbers, cell: CaseKey) -> str:
    words = numbers.describe(cell)
    return f"“{words}”" if any(isinstance(value, str) for value in cell) else words
