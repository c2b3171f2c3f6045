"""The best tactics in words: what they earn, which options dominate, and the rule of thumb."""

from collections.abc import Mapping

from montecarlo.engine.program.metrics import UNFINISHED, MetricInfo
from montecarlo.findings import phrases
from montecarlo.policy.policy import written_option
from montecarlo.stats import Estimate
from montecarlo.tactics.goal import Goal
from montecarlo.tactics.play import Play, Verdict

Figures = Mapping[str, Estimate]
_WORTH_SAYING = 0.01


def outcome(play: Play, best: Figures, given: Figures) -> str:
    problem = play.problem
    if not problem.choices:
        return "No choice comes up here, so there is nothing to improve."
    names = [name for name in dict.fromkeys((*problem.goal.names, UNFINISHED)) if name in best]
    if play.variant == problem.scenario:
        said = phrases.listed(_said(problem.metrics[name], best[name]) for name in problem.goal.names)
        lead = "No tactics do" if play.means else "The search found no tactics that do"
        return f"{lead} better than those given, with which {said}."
    parts = [
        f"{_said(problem.metrics[name], best[name])} (as given, {_brief(problem.metrics[name], given, name)})"
        for name in names
        if name in problem.goal.names or max(best[name][0], given.get(name, best[name])[0]) >= _WORTH_SAYING
    ]
    tactics = "the best tactics" if play.means else "the best tactics found"
    return f"With {tactics}{' on both sides' if len(problem.sides) > 1 else ''}, {phrases.listed(parts)}."


def fixed_outcome(play: Play, figures: Figures) -> str:
    """Of the best tactic that never adapts."""
    goal, settings = play.problem.goal, (f"{key} = {written_option(use)}" for key, use in play.fixed.items())
    parts = (_said(play.problem.metrics[name], figures[name]) for name in goal.names if name in figures)
    within = " that keeps the limits" if goal.limits else ""
    return f"With the best fixed tactic{within} ({phrases.listed(settings)}), {phrases.listed(parts)}."


def verdicts(play: Play) -> list[str]:
    """Sides that have the same verdict on the same choice share a sentence."""
    alike: dict[tuple[str, Verdict], list[str]] = {}
    for key, verdict in play.verdicts.items():
        if verdict.dominated:
            alike.setdefault((key.rpartition(".")[2], verdict), []).append(key)
    found = []
    for (_, verdict), keys in sorted(alike.items(), key=lambda entry: not entry[0][1].dominant):
        lead, ever = f"For {phrases.few(keys)},", "" if play.means else ", as far as the search found"
        if verdict.dominant:
            option = written_option(verdict.dominant[0])
            found.append(f"{lead} {option} is dominant: nothing else is ever worth taking{ever}.")
        else:
            options = phrases.listed(map(written_option, verdict.dominated))
            found.append(
                f"{lead} {options} {'are' if verdict.dominated[1:] else 'is'} never worth taking{ever}."
            )
    return found


def thumb_loss(play: Play) -> str:
    """What the rule of thumb gives up against perfect play. Nothing is known of it after a search."""
    thumb, goal = play.rule_of_thumb, play.problem.goal
    if not thumb.losses:
        return ""
    if not thumb.keeps_limits:
        return "No short rule of thumb was found that keeps the limits: this one breaks them."
    if not any(thumb.losses.values()) and thumb.delay and (info := goal.then_minimize):
        return f"The rule of thumb gives up {thumb.delay:.2g} {info.unit or info.name} against perfect play."
    if not any(thumb.losses.values()):
        return "The rule of thumb is as good as perfect play, or very nearly."
    if len(thumb.losses) == 1:
        return f"The rule of thumb gives up {_amount(goal, *thumb.losses.values())} against perfect play."
    most = _amount(goal, max(thumb.losses.values()))
    return f"A side that keeps to its rule of thumb gives up at most {most}, against the best reply to it."


def _said(info: MetricInfo, found: Estimate) -> str:
    subject = phrases.subject(info)
    return f"{subject[:1].lower()}{subject[1:]} is {phrases.brief(found, info)}"


def _brief(info: MetricInfo, figures: Figures, name: str) -> str:
    return phrases.brief(figures[name], info) if name in figures else "none"


def _amount(goal: Goal, loss: float) -> str:
    loss = float(f"{loss:.2g}")
    if goal.is_of_chances:
        return f"{100 * loss:.2g} percentage points"
    return f"{loss:,g} {goal.info.unit or f'of {goal.info.name}'}"
