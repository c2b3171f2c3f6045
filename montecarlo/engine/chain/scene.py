"""One scene of a chain: an ordinary program, which starts from what is carried and ends in a handover."""

from collections.abc import Mapping
from typing import Any

from montecarlo.engine.chain.carried import Carried, ChainRules, handed_on
from montecarlo.engine.chain.choices import Place, SceneRoller
from montecarlo.engine.chain.scores import Scores
from montecarlo.engine.chain.splice import effects_of
from montecarlo.engine.ir.node import needed_for
from montecarlo.engine.ir.record import Gap, Record
from montecarlo.engine.language.column import Column, lift
from montecarlo.engine.language.roller import Roller
from montecarlo.engine.language.state import State
from montecarlo.engine.program.metrics import MetricEvaluator
from montecarlo.engine.program.program import STEPS, Program
from montecarlo.engine.program.rules import Rules
from montecarlo.engine.program.trace import Trace


class SceneProgram(Program):
    """`handover` makes the chain's next state from its `entry` and the scene's last. It has no mask."""

    def __init__(
        self, scenario: Rules, chain: ChainRules, place: Place, entry: Carried, **options: Any
    ) -> None:
        self.chain, self.place, self.entry = chain, place, entry
        super().__init__(scenario, **options)

    @property
    def totals(self) -> dict[str, str]:
        """The values that only add up, each with its name among the chain's counters."""
        names = self.counters if self.keeps_clock else [*self.counters, STEPS]
        return {name: f"<scene {self.place.number}>.{name}" for name in names}

    def _dice(self, record: Record, values: Mapping[str, Any]) -> Roller:
        return SceneRoller(record, self.scenario._tactic, self.place, values)

    def _first_state(self, record: Record) -> Mapping[str, Any]:
        self._carried_in, values = self.entry.given(record)
        values.update(steps=lift(self.place.number - 1), stage=self.place.name)
        carried = State(values, self.entry.layout, writable=False)
        return self.chain.enter(self.scenario, carried, self._dice(record, {}))

    def _record_start(self) -> Trace:
        start = super()._record_start()
        return Trace(start.record, start.given | self._carried_in, start.results)

    def _settle(self) -> None:
        super()._settle()
        self.handover = self._record_handover()
        self.exit = self.entry.after(self.handover)

    def _record_handover(self) -> Trace:
        chain, place, record = self.chain, self.place, Record(narrating=self._narrating)
        metrics = MetricEvaluator(self)
        with record.recording():
            given, last = self._given(record, self._with_steps(self.spans))
            cut_off = record.negated(self._finished_node(last)) if self.may_be_cut_off else record.false
            for name in self.counters:
                last[name] = Column(record.false, gaps=(Gap(record.false, _only_a_total(name)),))
            carried_in, values = self.entry.given(record)
            values.update(steps=lift(place.number - 1), stage=place.name)
            end, carried = State(last, self._layout, writable=False), State(values, self.entry.layout, True)
            chain.leave(self.scenario, end, carried, Roller(record, chain._tactic))
            results = handed_on(
                chain, self.entry, values, cut_off, number=place.number, is_last=place.is_last
            )
            # Steps that only metrics read are counted, and so stay out of the solver's states.
            read = needed_for([*results.values(), *effects_of(record), self.finished.results["finished"]], [])
            self.keeps_clock = given.get(STEPS) in read or self.finished.given.get(STEPS) in read
            self.scores = Scores(metrics, self.totals, f"<scene {place.number}>", record, given, cut_off)
        given = {name: node for name, node in given.items() if name not in self.totals}
        return Trace(record, given | carried_in, results)


def _only_a_total(name: str) -> str:
    return (
        f"leave() cannot read {name!r}, which is only added up. The chain's metrics() can read the scene's "
        "metrics, in s.scenes. To hand it on, keep it as a plain number that starts at 0."
    )
