"""What every game needs of a party or a side: its members, who wins, and whom to attack."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, Literal, TypeVar

from montecarlo.engine.language.column import Column, Value, maximum, minimum, where
from montecarlo.engine.language.decisions import Option
from montecarlo.engine.language.roller import Roller
from montecarlo.engine.language.words import any_of
from montecarlo.engine.program.rules import Metric
from montecarlo.errors import InputError
from montecarlo.params.model import Countable, OneOrMany, members
from montecarlo.policy.policy import Policy

Side = Literal["a", "b"]
SIDES: tuple[Side, Side] = ("a", "b")
OTHER: Mapping[Side, Side] = {"a": "b", "b": "a"}
Target = Literal["random", "weakest", "strongest", "fallen"]

Who = TypeVar("Who", bound=Countable)


@dataclass(frozen=True, eq=False)
class Member(Generic[Who]):
    """One of a party or a side."""

    character: Who
    # Where an override finds him, and where his faults are reported: "a", or "a.2" in a list.
    # Those who come of one `count` share it, and so their tactics.
    key: str
    # What keys his dice and metrics, so that renaming him does not change his luck: "a", "a2", "member 2".
    slot: str
    # For stories and figures. No one else has it.
    name: str


def sides_of(
    a: OneOrMany[Who], b: OneOrMany[Who], limit: int, advice: str = ""
) -> dict[Side, list[Member[Who]]]:
    """The members of two sides of at most `limit` each. `advice` is for a side that has more."""
    listed = {side: _keyed(group, side, limit, advice) for side, group in zip(SIDES, (a, b), strict=True)}
    slots = [slot for side in SIDES for slot in _slots(len(listed[side]), side, side)]
    everyone = _enrolled([*listed["a"], *listed["b"]], slots)
    return {"a": everyone[: len(listed["a"])], "b": everyone[len(listed["a"]) :]}


def party_of(group: OneOrMany[Who], key: str, limit: int, alone: str) -> list[Member[Who]]:
    """The members under a parameter's key. `alone` is the slot of one who has no company."""
    listed = _keyed(group, key, limit)
    return _enrolled(listed, _slots(len(listed), alone, "member "))


def told_apart(names: Sequence[str], slots: Sequence[str]) -> list[str]:
    """A slot stands in for a missing name, and follows a shared one: "Bob (a1)"."""
    plain = [name or slot for name, slot in zip(names, slots, strict=True)]
    return [
        f"{name} ({slot})" if name and plain.count(name) > 1 else name or slot
        for name, slot in zip(names, slots, strict=True)
    ]


def win_metrics(beaten: Sequence[Column], names: Sequence[str] = SIDES) -> dict[str, Metric]:
    """`a_wins`, `b_wins` and `draw`, from whether each side is beaten and what it is called."""
    a, b = beaten
    return {
        "a_wins": Metric(b & ~a, f"the chance that {names[0]} wins"),
        "b_wins": Metric(a & ~b, f"the chance that {names[1]} wins"),
        "draw": Metric(a & b, "the chance that both sides go out together"),
    }


def by_name(metrics: Mapping[str, Metric], names: Mapping[str, str]) -> dict[str, Metric]:
    """Marks each member's own metrics, so that figures and tables give his name. `names` is by slot."""

    def member(key: str) -> tuple[str, str] | None:
        return next(((word, names[word]) for word in key.split("_") if word in names.keys() - SIDES), None)

    return {key: replace(metric, member=member(key)) for key, metric in metrics.items()}


def numbered(names: Iterable[str]) -> dict[str, str]:
    """A party's names, by the slots that its metrics use."""
    return {f"member{number}": name for number, name in enumerate(names, start=1)}


# What side a wants of a fight, for `tactics_goal`.
WINNING = {"maximize": {"a_wins": 1, "b_wins": -1}}


def length_metric(length: Value, unit: str, limit: str, meaning: str = "the length of the fight") -> Metric:
    """How long a fight lasts, where `limit` is its cut-off in words."""
    caveat = f"The mean includes any fights cut off at {limit}."
    return Metric(length, meaning, unit=unit, caveat=caveat, caveat_about="unfinished")


def is_conditional(tactic: Any) -> bool:
    return isinstance(tactic, Policy)


def options_used(tactic: Any) -> list[Any]:
    """The options that a tactic names, for checks."""
    return Policy.of(tactic).uses


def tactic_taken(dice: Roller, key: str, tactic: Any, **how: Any) -> Any:
    """`dice.decide`, but a fixed tactic comes back as its plain value, at no cost. Test it with `==`."""
    return dice.decide(key, **how) if is_conditional(tactic) else tactic


def best_targets(
    target: Target | Option,
    able: Sequence[Column],
    strengths: Iterable[Column],
    fallen: Iterable[Column] = (),
) -> list[Column]:
    """For each foe, whether he is one of those who can be attacked that suit best. `dice.choose` takes one.

    `strengths` and `fallen` are read only if `target` needs them.
    """
    if isinstance(target, Option):
        strengths, fallen = list(strengths), list(fallen)
        ways = [(target == way, best_targets(way, able, strengths, fallen)) for way in target.options]
        return [any_of(taken & foes[place] for taken, foes in ways) for place in range(len(able))]
    if target == "random" or len(able) == 1:
        return list(able)
    if target == "fallen":
        return preferred([ok & down for ok, down in zip(able, fallen, strict=True)], able)
    scores = [strength if target == "weakest" else -strength for strength in strengths]
    worst = maximum(*scores)
    best = minimum(*(where(ok, score, worst) for ok, score in zip(able, scores, strict=True)))
    return [ok & (score == best) for ok, score in zip(able, scores, strict=True)]


def preferred(wanted: Sequence[Column], others: Sequence[Column]) -> list[Column]:
    """The wanted foes in the trials that have any, and the others in the rest."""
    none = ~any_of(wanted)
    return [first | (none & second) for first, second in zip(wanted, others, strict=True)]


def _keyed(group: OneOrMany[Who], key: str, limit: int, advice: str = "") -> list[tuple[str, Who]]:
    total = sum(character.count for character in members(group))
    if total > limit:
        raise InputError(f"{key}: {total:,} members are past the limit of {limit}. {advice}".strip())
    if not total:
        raise InputError(f"{key}.count: That leaves nobody. Give someone a count of 1 or more.")
    return [
        (f"{key}.{number}" if isinstance(group, tuple) else key, one)
        for number, character in enumerate(members(group), start=1)
        for one in _counted_out(character)
    ]


def _counted_out(character: Who) -> list[Who]:
    """Orc 1, Orc 2 and so on, as a roster's Count makes them."""
    if character.count == 1:
        return [character]
    return [
        character.model_copy(update={"count": 1, "name": character.name and f"{character.name} {number}"})
        for number in range(1, character.count + 1)
    ]


def _slots(count: int, alone: str, prefix: str) -> list[str]:
    return [alone] if count == 1 else [f"{prefix}{number}" for number in range(1, count + 1)]


def _enrolled(listed: Sequence[tuple[str, Who]], slots: Sequence[str]) -> list[Member[Who]]:
    names = told_apart([character.name for _, character in listed], slots)
    return [
        Member(character, key, slot, name)
        for (key, character), slot, name in zip(listed, slots, names, strict=True)
    ]
