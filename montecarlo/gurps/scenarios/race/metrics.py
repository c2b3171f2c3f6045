"""The metrics of a race."""

from collections.abc import Mapping

from montecarlo.scenario import Column, Metric, State, any_of

_CUT_SHORT = "The mean includes marches cut short by collapse."


def race_metrics(
    s: State, names: Mapping[str, str], wins: Mapping[str, Column], over: Column, max_seconds: int
) -> dict[str, Metric]:
    """`names` and `wins` are by each racer's letter."""
    results = dict(zip(names, s.results, strict=True))
    metrics = {f"{key}_wins": Metric(wins[key], f"the chance that {names[key]} wins") for key in names}
    metrics["draw"] = Metric(over & ~any_of(wins.values()), "the chance that it ends with no winner")
    for key, name in names.items():
        metrics[f"{key}_first"] = Metric(results[key].first, f"the chance that {name} is first there")
    unopposed = "The mean counts 0 where fewer than two arrive."
    cut_off = f"The mean counts 0 where there is no fight, and any fights cut off at {max_seconds:,} seconds."
    metrics |= {
        "tie": Metric(s.tie, "the chance of a dead heat"),
        "lead": Metric(s.lead, "the time between the first two to arrive", unit="s", caveat=unopposed),
        "fought": Metric(s.fought, "the chance of a fight"),
        "fight_seconds": Metric(s.fight_seconds, "the length of the fight", unit="s", caveat=cut_off),
    }
    for (key, name), his, marcher in zip(names.items(), s.results, s.racers, strict=True):
        metrics |= {
            f"{key}_seconds": Metric(
                his.seconds,
                f"{name}'s time on the way",
                unit="s",
                caveat=_CUT_SHORT,
                caveat_about=f"{key}_collapsed",
            ),
            f"{key}_fatigue": Metric(his.fatigue, f"{name}'s fatigue at the end of the march"),
            f"{key}_injury": Metric(his.injury + marcher.injury, f"{name}'s injury from stumbles", unit="HP"),
            f"{key}_slowed": Metric(his.slowed, f"the chance that {name} falls to half Move"),
            f"{key}_collapsed": Metric(his.collapsed, f"the chance that {name} collapses"),
        }
    return metrics
