"""Signs that the best tactics win by a loophole in the goal or the cut-off."""

from collections.abc import Iterator, Mapping
from functools import cache

from montecarlo.engine.program.metrics import UNFINISHED
from montecarlo.engine.sampler.sampler import Sampler
from montecarlo.params.inventory import parameters
from montecarlo.tactics.goal import Goal
from montecarlo.tactics.play import OWN_SEEDS, Play

_TRIALS = 4000
# A chance, or a rise in one, that is worth a warning.
_NOTABLE = 0.05


def cautions(play: Play) -> Iterator[str]:
    problem, goal = play.problem, play.problem.goal

    @cache
    def chances(*, best: bool) -> Mapping[str, float]:
        scores = Sampler(play.variant if best else problem.scenario, OWN_SEEDS).scores(range(_TRIALS))
        return {name: float(values.mean()) for name, values in scores.items()}

    def rise(name: str) -> float:
        return chances(best=True).get(name, 0) - chances(best=False).get(name, 0)

    def now(name: str) -> str:
        return f"{name} is about {100 * chances(best=True)[name]:.0f}%"

    if play.means is not None and goal.excess(play.means):
        broken = [str(each) for each in goal.limits if each.excess(play.means[each.info.name])]
        yield f"No tactics keep {' and '.join(broken)}. These come nearest."
    if not any(problem.metrics[name].is_chance for name in goal.names):
        shortened = {info.caveat_about for info in goal.terms if goal.weights[info.name] < 0} - {UNFINISHED}
        for name, sign in {**_stakes(play), **dict.fromkeys(shortened & problem.metrics.keys(), -1)}.items():
            if (chances(best=True)[name] if name in shortened else -sign * rise(name)) >= _NOTABLE:
                limit = f"at_most={{{name!r}: ...}}" if sign < 0 else f"at_least={{{name!r}: ...}}"
                yield f"This goal rewards failing: under these tactics {now(name)}. Add {limit} to it."
                break
    stalls = UNFINISHED in problem.metrics and chances(best=True).get(UNFINISHED, 0) >= _NOTABLE
    if stalls and (chances(best=True)[UNFINISHED] >= 0.5 or rise(UNFINISHED) >= _NOTABLE / 2):
        limits = [each.key for each in parameters(problem.scenario) if each.kind == "limit"]
        yield (
            f"These tactics may only run out the cut-off: {now(UNFINISHED)}. Raise "
            f"{' or '.join(limits) or 'step_limit'}, or give {UNFINISHED} a weight or a limit in the goal."
        )


def _stakes(play: Play) -> dict[str, float]:
    """The chances that the scenario's own goal cares for, each positive if the chooser wants more of it."""
    problem = play.problem
    if not (wanted := problem.scenario.tactics_goal()):
        return {}
    own = Goal.of(problem.metrics, wanted)
    is_theirs = all(problem.choices[key].side == "b" for key, sign in problem.signs.items() if sign > 0)
    signs = {each.info.name: -1.0 if each.is_ceiling else 1.0 for each in own.limits}
    signs |= {name: 1 if weight > 0 else -1 for name, weight in own.weights.items()}
    return {name: -s if is_theirs else s for name, s in signs.items() if problem.metrics[name].is_chance}
