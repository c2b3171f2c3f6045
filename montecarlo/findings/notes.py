"""The notes of many cases as one list, in which each says which cases it is about."""

from collections.abc import Mapping, Sequence
from itertools import combinations

from montecarlo.findings.estimates import CaseKey, Numbers
from montecarlo.findings.phrases import capital, few, listed, shown


def by_case(numbers: Numbers, notes: Mapping[CaseKey, Sequence[str]]) -> list[str]:
    """`notes` has an entry for each case that was run. What all of them say needs no name."""
    holders: dict[str, list[CaseKey]] = {}
    for cell, own in notes.items():
        for note in dict.fromkeys(own):
            holders.setdefault(note, []).append(cell)
    return [
        note if len(cells) == len(notes) else f"{capital(cases_named(numbers, cells, list(notes)))}: {note}"
        for note, cells in sorted(holders.items(), key=lambda pair: len(pair[1]) < len(notes))
    ]


def cases_named(numbers: Numbers, cells: Sequence[CaseKey], every: Sequence[CaseKey]) -> str:
    """By the fewest axes that tell these cases from the rest."""
    keys, others = list(numbers.axes), set(every) - set(cells)
    for places in (each for count in range(len(keys)) for each in combinations(range(len(keys)), count + 1)):
        seen = dict.fromkeys(tuple(cell[place] for place in places) for cell in cells)
        if not any(tuple(cell[place] for place in places) in seen for cell in others):
            break
    axes = [keys[place] for place in places]
    if len(axes) == 1 and len(seen) > 1:
        values = [value for (value,) in seen]
        if all(isinstance(value, str) for value in values):
            return f"for {few(f'“{numbers.name(value)}”' for value in values)}"
        return f"for {numbers.label(axes[0])} {listed(map(shown, values))}"
    return few((numbers.place(dict(zip(axes, values, strict=True))) for values in seen), "; ")
