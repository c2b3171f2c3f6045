"""The values and chances of a draw whose odds differ from row to row: a pool's count, or a card's place."""

from collections.abc import Sequence

import numpy as np

from montecarlo.dice.distribution import binomials
from montecarlo.engine.ir.dtypes import Array, type_for
from montecarlo.engine.ir.node import Node
from montecarlo.engine.ir.ops import Op


def outcomes(cut: Node, reads: Sequence[Node], columns: Sequence[Array]) -> tuple[Array, Array]:
    """Both by outcome and then by row. A row with fewer outcomes repeats its last, with no chance."""
    size = columns[0].astype(np.intp)
    if cut.op is Op.UNIFORM:
        places = np.arange(size.max())[:, np.newaxis]
        values, chances = np.minimum(places, size - 1), (places < size) / size
    else:
        faces, odds = cut.args[2].detail[0].odds()
        higher, ceiling = (columns[1], reads[1].detail) if len(reads) > 1 else (0, np.inf)
        hits, misses = odds[(faces >= cut.detail) & (faces < ceiling)].sum(), odds[faces < cut.detail].sum()
        left = size - higher
        table = binomials(int(left.max()), hits / (hits + misses), misses / (hits + misses))
        values, chances = np.minimum(np.arange(len(table))[:, np.newaxis] + higher, size), table.T[:, left]
    return values.astype(type_for(cut.low, cut.high)), chances
