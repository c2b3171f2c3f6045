"""Metrics as a game needs them: a payoff for the last state, and a fixed rate for each counter."""

from collections.abc import Sequence

import numpy as np

from montecarlo.engine.compiler import compile
from montecarlo.engine.exact.states import States
from montecarlo.engine.ir.dtypes import Array
from montecarlo.engine.ir.node import Node, needed_for
from montecarlo.engine.ir.ops import Op
from montecarlo.engine.program.metrics import DECIMALS, MetricEvaluator
from montecarlo.engine.program.program import ACTIVE, STEPS, Program
from montecarlo.errors import NotSolvableError


class Payoffs:
    def __init__(self, program: Program, names: Sequence[str], states: States) -> None:
        trace = MetricEvaluator(program, counter_means=True).recorded
        nodes, given = [trace.results[name] for name in names], trace.given
        # A row for each metric, and a column for each counter.
        self.rates = np.zeros((len(names), len(program.counters)))
        for column, counter in enumerate(program.counters):
            for row, rate in enumerate(_rates(nodes, given.get(counter))):
                if rate is None:
                    raise NotSolvableError(
                        f"The best tactics for {names[row]} cannot be solved exactly, since it does not "
                        f"simply add up the counter {counter}."
                    )
                self.rates[row, column] = rate
        by_step = _rates(nodes, given.get(STEPS))
        self.reads_clock = None in by_step
        # Steps that simply add up are paid for as they are taken, so that every step is the same problem.
        self.step_rates = np.zeros(len(names)) if self.reads_clock else np.array(by_step, float)
        used = set(needed_for(nodes, []))
        self._inputs = {name: node for name, node in given.items() if node in used}
        self._tape, self._states = compile(list(self._inputs.values()), nodes), states
        self._counters = program.counters
        self._known: dict[tuple[int, bool], Array] = {}

    def at(self, step: int, *, cut_off: bool = False) -> Array:
        """A row for each metric, of its value if play ends in each state after so many steps."""
        key = step if self.reads_clock or (cut_off and self._states.end_reads_clock) else 0, cut_off
        if key not in self._known:
            states, count = self._states, self._states.known
            columns = states.columns | states.clock(step if self.reads_clock else 0, count)
            columns[ACTIVE] = states.going_at(step).view(np.int8) if cut_off else np.zeros(count, np.int8)
            columns |= dict.fromkeys(self._counters, np.zeros(count))
            values = self._tape([columns[name] for name in self._inputs])
            payoffs = np.array([np.broadcast_to(each, count) for each in values], float)
            if payoffs.size * len(self._known) > 1 << 24:
                self._known.clear()
            self._known[key] = np.round(payoffs, DECIMALS + 3)
        return self._known[key]


def _rates(outputs: list[Node], total: Node | None) -> list[float | None]:
    """What each output gains for each unit of `total`, or None where that is not one fixed number."""
    rates: dict[Node, float | None] = {}
    for node in needed_for(outputs, []):
        parts = [rates[arg] for arg in node.args]
        if all(part == 0 for part in parts):
            rates[node] = float(node is total)
            continue
        rates[node], a, b = None, parts[0], parts[-1]
        if a is None or b is None:
            continue
        if node.op in (Op.ADD, Op.SUBTRACT):
            rates[node] = a + b if node.op is Op.ADD else a - b
        elif node.op in (Op.MULTIPLY, Op.DIVIDE) and node.args[1].is_constant:
            rates[node] = a * node.args[1].low if node.op is Op.MULTIPLY else a / node.args[1].low
        elif node.op is Op.MULTIPLY and node.args[0].is_constant:
            rates[node] = b * node.args[0].low
    return [rates[node] for node in outputs]
