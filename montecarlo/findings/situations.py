"""What is chosen in each situation, as a table and as a picture."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

from montecarlo import plots
from montecarlo.engine.ir.dtypes import Array
from montecarlo.findings import phrases
from montecarlo.findings.finding import Chart, Passage
from montecarlo.policy.policy import CLOCK, written_option
from montecarlo.tactics.visits import Visits

_MAX_LEVELS, _MAX_NAMES_TRIED = 21, 8
# A pair of names is drawn in place of an earlier pair only if it tells this much more of what is chosen.
_WORTH_A_SWAP = 0.05
# A cell is drawn if it has this share of the visits, and is mixed if other options have this share of it.
_WORTH_A_CELL, _MIXED = 1e-6, 0.1


def situation_table(visits: Mapping[str, Visits]) -> pd.DataFrame:
    parts = []
    for key, own in visits.items():
        seen = {name: _values(own, name) for name in own.names}
        times = pd.DataFrame({**seen, "use": own.taken, "times": own.weights}).groupby([*seen, "use"]).sum()
        rows = times.reset_index().assign(choice=key)
        parts.append(rows.assign(use=np.array(own.decision.options, object)[rows["use"]]))
    table = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=["choice", "use", "times"])
    return table[["choice", *table.columns.drop(["choice", "use", "times"]), "use", "times"]]


def choice_chart(key: str, visits: Visits) -> Chart:
    """A map by the two things seen that say most about what is chosen."""
    visits = _that_matter(visits)
    options = [written_option(each).strip('"') for each in visits.decision.options]
    binned = {name: _binned(visits, name) for name in visits.names[:_MAX_NAMES_TRIED] or [CLOCK]}
    across, up, weights = _telling(visits, binned)
    total = weights.sum(axis=2)
    mixed = weights.max(axis=2) < (1 - _MIXED) * total
    is_met = total > _WORTH_A_CELL * total.sum()
    cells = pd.DataFrame(
        np.where(is_met, weights.argmax(axis=2) + mixed / 2, np.nan),
        pd.Index(binned[up][1] if up else [""], name=up),
        pd.Index(binned[across][1], name=across),
    ).iloc[_span(is_met.any(axis=1)), _span(is_met.any(axis=0))]
    shares = sorted(((share, name) for share, name in zip(visits.shares, options, strict=True)), reverse=True)
    usual = [f"{name} in {100 * share:.0f}%" for share, name in shares if share >= 0.005]
    headline = f"The best {key}, by {f'{up} and ' if up else ''}{across}"
    sentence = f"The best {key} is {phrases.listed(usual)} of the situations met."
    if not shares[1:] or not shares[1][0]:
        headline = f"The best {key} is always {shares[0][1]}"
        sentence = f"{headline}."
    remarks = (
        ["Where blank, it hardly comes up or makes no difference."] if cells.isna().any(axis=None) else []
    )
    if (mixed & is_met).any():
        remarks.append("Where starred, it depends on more than these: the commonest is shown.")
    draw = partial(plots.option_map, cells, options, is_ordered=visits.situation.is_numeric, key_title=key)
    return Chart(headline, Passage(sentence, tuple(remarks)), draw)


def _that_matter(visits: Visits) -> Visits:
    """Where every option is as good, as when all is already lost, the one taken says nothing."""
    if not visits.regrets.size or not (weights := visits.weights * visits.regrets.any(axis=0)).any():
        return visits
    is_forced = np.sum(np.broadcast_arrays(weights, *visits.situation.legal)[1:], axis=0) < 2
    return replace(visits, weights=np.where(is_forced, visits.weights, weights))


def _span(is_met: Array) -> slice:
    return slice(is_met.argmax(), len(is_met) - is_met[::-1].argmax())


def _values(visits: Visits, name: str) -> Array:
    values = visits.seen[name]
    return values != 0 if name in visits.decision.flags else values.astype(np.result_type(values, np.int64))


def _binned(visits: Visits, name: str) -> tuple[Array, list[str]]:
    """Each visit's level, and the levels' labels. Many values are put in bins, each named by its lowest."""
    values = _values(visits, name)
    levels = np.unique(values)
    if len(levels) > _MAX_LEVELS:
        ends = np.quantile(values, [0.005, 0.995], weights=visits.weights, method="inverted_cdf")
        widths = (digit * 10**power for power in range(16) for digit in (1, 2, 5))
        width = next(each for each in widths if np.ptp(ends) / each < _MAX_LEVELS)
        low, high = ends // width * width
        values, levels = (values // width * width).clip(low, high), np.arange(low, high + width / 2, width)
    return levels.searchsorted(values), [phrases.shown(level) for level in levels.tolist()]


def _telling(visits: Visits, binned: Mapping[str, tuple[Array, list[str]]]) -> tuple[str, str, Array]:
    """The names to go across and up, and the visits to each row, column and option."""
    best: tuple[str, str, Array] = "", "", np.empty(0)
    explained = -1.0
    for up, across in list(combinations(binned, 2)) or [("", next(iter(binned)))]:
        (rows, names), (columns, levels) = binned.get(up, (0, [""])), binned[across]
        shape = len(names), len(levels), len(visits.decision.options)
        places = (rows * shape[1] + columns) * shape[2] + visits.taken
        weights: Array = np.bincount(places, visits.weights, np.prod(shape)).reshape(shape)
        if (share := weights.max(axis=2).sum() / weights.sum()) > explained + _WORTH_A_SWAP:
            best, explained = (across, up, weights), share
    across, up, weights = best
    # The longer axis goes across, where there is more room.
    return (up, across, weights.swapaxes(0, 1)) if weights.shape[0] > weights.shape[1] else best
