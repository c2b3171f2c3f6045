"""The settings being explored, their baseline and their figures. It knows nothing of widgets."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from time import perf_counter
from typing import Any

from montecarlo.balance.comparison import Comparison
from montecarlo.balance.measurement import Estimates
from montecarlo.balance.pairs import Contrast, PairedRun
from montecarlo.disk import StrPath
from montecarlo.disk.output import write_whole
from montecarlo.engine.program.program import one_question
from montecarlo.engine.sampler.kept_trials import trials_kept
from montecarlo.errors import InputError, InputWarning
from montecarlo.explorer.repetition import how_to_repeat
from montecarlo.files import scenario_toml
from montecarlo.files.toml_reader import parse_toml, split_off
from montecarlo.params.inventory import parameters
from montecarlo.params.model import of_layers
from montecarlo.report.output.fingerprint import has_own_code
from montecarlo.runner.api import run
from montecarlo.runner.options import RunOptions, checked_seed
from montecarlo.runner.result import Result
from montecarlo.runner.workers import WorkerPool
from montecarlo.scenario import Scenario

# As a change, it puts a parameter back as it was given.
AS_GIVEN: Any = object()
TRIAL_COUNTS = (1_000, 2_000, 5_000, 10_000, 20_000)
PATIENCE_IN_SECONDS = 1.5
_MUCH_SLOWER = 3
_EDITED = "The rules have been edited, so the baseline was played again under the new ones."


def affordable_trials(scenario: Scenario) -> int:
    """The most trials that keep a run quick, judged from the fewest once the rules are prepared."""
    fewest = TRIAL_COUNTS[0]
    _run(scenario, 1, 0)
    began = perf_counter()
    _run(scenario, fewest, 0)
    return _trials_within_patience(fewest, perf_counter() - began)


def _run(scenario: Scenario, trials: int, seed: int) -> Result:
    return run(scenario, trials=trials, seed=seed, progress=False)


def _trials_within_patience(trials: int, seconds: float) -> int:
    quick = (count for count in TRIAL_COUNTS if seconds * count / trials <= PATIENCE_IN_SECONDS)
    return max(quick, default=TRIAL_COUNTS[0])


@dataclass(frozen=True)
class Refusal:
    value: Any
    reason: str


class Baseline:
    """A result that keeps its trials, so that each variant is paired with it at no further cost."""

    def __init__(self, result: Result) -> None:
        self.result = result
        self._plan = RunOptions.of({"trials": result.trials, "seed": result.seed, "progress": False})

    def against(self, variant: Result) -> Comparison:
        base = self.result
        same = variant.scenario == base.scenario
        contrast = Contrast(alike=True) if same else self._pairing.against(variant.scenario)
        if contrast.alike:
            estimates = {name: base.estimate(name) for name in base.metrics}
            figures = Estimates(
                base.metrics, estimates, "sample", base.trials, tuple(variant.scenario.notes())
            )
            contrast = Contrast(figures, figures, alike=True)
        metrics = {**variant.metrics, **base.metrics}
        return Comparison(base.scenario, variant.scenario, "the variant", metrics, contrast, self._plan.seed)

    @cached_property
    def _pairing(self) -> PairedRun:
        return PairedRun(self.result.scenario, None, (), self._plan, WorkerPool())


class Session:
    """The explorer's state.

    `result` is of the last valid settings. A refused change is kept, and tried again.
    """

    result: Result
    baseline: Baseline
    comparison: Comparison
    trials: int
    _sets_own_trials: bool
    _usual_seconds: float

    def __init__(self, scenario: Scenario, trials: int | None, seed: int | None) -> None:
        self.given, self.seed = scenario, checked_seed(seed)
        self.changes: dict[str, Any] = {}
        self.refused: dict[str, Refusal] = {}
        self.warnings: list[str] = []
        self._saved: dict[Path, bytes] = {}
        self._measure(scenario, scenario, trials)

    @property
    def scenario(self) -> Scenario:
        return self.result.scenario

    @property
    def is_cut_short(self) -> bool:
        return self._sets_own_trials and self.trials < TRIAL_COUNTS[-1]

    def change(self, changes: Mapping[str, Any]) -> None:
        waiting = {key: refusal.value for key, refusal in self.refused.items() if key not in changes}
        given = {each.key: each.value for each in parameters(self.given)}
        # Sliding back to where it began is no change. True is not 1, though.
        waiting |= {
            key: AS_GIVEN if key in given and repr(given[key]) == repr(value) else value
            for key, value in changes.items()
        }
        self.refused = {}
        if len(waiting) > 1 and not self._try(waiting):
            return
        for key, value in reversed(waiting.items()):
            if reason := self._try({key: value}):
                self.refused[key] = Refusal(value, reason)

    def refresh(self) -> None:
        """Play the same settings again, if a user's code may have changed under them."""
        if has_own_code(self.given) and (reason := self._try({})):
            raise InputError(reason)

    def pin(self) -> None:
        self.baseline = Baseline(self.result)
        self.comparison = self.baseline.against(self.result)

    def use_trials(self, trials: int | None) -> None:
        self._measure(self.baseline.result.scenario, self.scenario, trials)

    def save(self, path: StrPath) -> Path:
        """It replaces only a file that it wrote itself, and that nobody has edited since."""
        if not Path(path).name.strip():
            raise InputError("Give the file a name, such as my-rule.toml.")
        file = Path(path if str(path).casefold().endswith(".toml") else f"{path}.toml")
        base = self.baseline.result.scenario
        text = how_to_repeat(file.name, base, self.scenario, self.trials, self.seed) + scenario_toml(
            self.scenario
        )
        _, settings = split_off(parse_toml(text), ["scenario", "format"])
        if of_layers(type(self.scenario), [settings]) != self.scenario:
            raise InputError(
                "A file cannot hold these settings exactly. Keep the explorer's .scenario instead."
            )
        write_whole(file, text, overwrite=self._is_own(file))
        self._saved[file] = text.encode()
        return file

    def _is_own(self, file: Path) -> bool:
        try:
            return file in self._saved and file.expanduser().read_bytes() == self._saved[file]
        except OSError:
            return False

    def _try(self, more: Mapping[str, Any]) -> str:
        """Adopt these changes, or else return the reason why not."""
        changes = {key: value for key, value in {**self.changes, **more}.items() if value is not AS_GIVEN}
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", InputWarning)
            try:
                scenario = self.given.replace(changes)
                if has_own_code(scenario):
                    self._renew_baseline()
                if has_own_code(scenario) or scenario != self.scenario:
                    self._adopt(scenario)
            except InputError as error:
                return str(error)
            except Exception as error:  # a slip in the user's own rules, which a widget would swallow
                return f"The scenario's rules raised {type(error).__name__}: {error}"
        self.changes, self.warnings = changes, list(dict.fromkeys(str(each.message) for each in caught))
        return ""

    def _renew_baseline(self) -> None:
        """A user's rules may call a function, or read a variable, from a cell that has been edited."""
        old = self.baseline.result
        new = _run(old.scenario, self.trials, self.seed)
        if not new.summary().equals(old.summary()):
            warnings.warn(_EDITED, InputWarning, stacklevel=2)
        self.baseline = Baseline(new)

    @one_question()
    @trials_kept()
    def _adopt(self, scenario: Scenario) -> None:
        began = perf_counter()
        result = _run(scenario, self.trials, self.seed)
        seconds = perf_counter() - began
        # Preparing the rules takes as long for any number of trials, so only a marked slowing is acted on.
        fewer = _trials_within_patience(self.trials, seconds - _MUCH_SLOWER * self._usual_seconds)
        if self._sets_own_trials and fewer < self.trials:
            self._measure(self.baseline.result.scenario, scenario, fewer)
            self._sets_own_trials = True
        else:
            self.comparison, self.result = self.baseline.against(result), result

    def _measure(self, base: Scenario, scenario: Scenario, asked: int | None) -> None:
        trials = affordable_trials(scenario) if asked is None else asked
        began = perf_counter()
        result = _run(scenario, trials, self.seed)
        self._usual_seconds = perf_counter() - began
        baseline = Baseline(result if scenario == base else _run(base, trials, self.seed))
        self.comparison, self.baseline, self.result = baseline.against(result), baseline, result
        self.trials, self._sets_own_trials = int(trials), asked is None
