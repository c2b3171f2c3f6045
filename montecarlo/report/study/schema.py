"""The keys of a study file. They are stored in users' files, so none may ever change its meaning."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from montecarlo.errors import InputError
from montecarlo.params.model import Params
from montecarlo.params.units import plain_number
from montecarlo.runner.options import MAX_TRIALS, Method

MAX_QUESTIONS = 200

Kind = Literal["run", "sweep", "compare", "tune", "sensitivity", "narrate", "best_tactics"]
Show = Literal["mean", "distribution", "at_least", "at_most", "timeline", "grid"]

_TUNING = ("target", "minimize", "maximize", "at_most", "at_least")
_KEYS_OF: dict[str, tuple[str, ...]] = {
    "run": ("metric", "show", "given", "marks"),
    "sweep": ("metric", "show", "given", "marks", "over", "variants", "band"),
    "compare": ("metric", "variant"),
    "tune": ("metric", "marks", "over", "variants", "for_every", *_TUNING),
    "sensitivity": ("metric", "only"),
    "best_tactics": ("metric", "choose", "against", *_TUNING[1:]),
    "narrate": ("given", "highest", "lowest", "trial"),
}


def _checked_amount(given: Any) -> Any:
    if isinstance(given, str):
        figure, percent, rest = given.replace("％", "%").partition("%")
        if not rest.strip() and (number := plain_number(figure.strip().removesuffix("."))) is not None:
            return f"{Decimal(repr(number)).normalize():f}%" if percent else number
    elif isinstance(given, int | float) and not isinstance(given, bool) and abs(given) < 1e300:
        return given
    raise InputError(f'{given!r} will not do: give a number, or a chance such as "2%".')


def _checked_targets(given: Any) -> Any:
    if isinstance(given, Mapping):
        return {name: _checked_targets(each) for name, each in given.items()}
    if isinstance(given, list | tuple):
        return [_checked_amount(each) for each in given]
    if given is None:
        return None
    return checked if isinstance(checked := _checked_amount(given), str) else float(checked)


# A number, or a chance written as "2%".
Amount = Annotated[float | str, BeforeValidator(_checked_amount)]
# What may overturn an expectation: true for every kind of change, or some kinds and parameters by name.
Challenges = bool | tuple[str, ...] | None


class MarkSpec(Params):
    """A claim or a target, drawn beside the computed values."""

    label: str
    value: Amount
    at: Any = None
    metric: str = ""


class Expectation(Params):
    """What a rule is meant to do."""

    text: str = ""
    metric: tuple[str, ...] = ()
    where: str = ""
    at_most: Amount | None = None
    at_least: Amount | None = None
    # In place of bounds: the case that beats its rivals.
    lowest: str = ""
    highest: str = ""
    challenge: Challenges = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        is_bounded = self.at_most is not None or self.at_least is not None
        if not (is_bounded or self.lowest or self.highest):
            raise InputError('Give it a bound, such as at_most = "2%" or at_least = 5.')
        if is_bounded + bool(self.lowest) + bool(self.highest) > 1:
            raise InputError(
                "Give it bounds, or `lowest`, or `highest`. Each makes an expectation of its own."
            )
        return self


class TacticsSpec(Params):
    """The arguments of `best_tactics`."""

    choose: tuple[str, ...] = ()
    against: tuple[str, ...] = ()
    minimize: str | dict[str, float] = ""
    maximize: str | dict[str, float] = ""
    at_most: dict[str, Amount] = {}
    at_least: dict[str, Amount] = {}


class Settings(Params):
    """What a study gives all its questions, and each question may give itself."""

    scenario: str = ""
    house_rules: tuple[str, ...] | None = None
    set: dict[str, Any] = {}
    labels: dict[str, str] = {}
    method: Method | None = None
    trials: int | None = Field(None, ge=1, le=MAX_TRIALS)
    seed: int | None = Field(None, ge=0, le=1 << 128)
    # "best", a TacticsSpec, or "given" for a question that does without its study's.
    tactics: str | dict[str, Any] | None = None
    challenge: Challenges = None


class Question(Settings, TacticsSpec):
    kind: Kind
    name: str = ""
    title: str = ""
    text: str = ""
    finding: str = ""
    # Not a plain tuple, whose text would be split at its commas.
    headline: str | list[str] = ""
    expect: tuple[Expectation, ...] = ()

    metric: tuple[str, ...] = ()
    show: Show | None = None
    given: dict[str, Any] = {}
    marks: tuple[MarkSpec, ...] = ()
    over: dict[str, Any] = {}
    variants: dict[str, Any] = {}
    variant: str | dict[str, Any] | None = None
    band: str = ""
    for_every: dict[str, Any] = {}
    # An Amount, a list with one for each case of `for_every`, or a table of either by metric.
    target: Annotated[Any, BeforeValidator(_checked_targets)] = None
    only: tuple[str, ...] = ()
    highest: str = ""
    lowest: str = ""
    trial: int | None = Field(None, ge=0)

    @property
    def headlines(self) -> list[str]:
        if isinstance(self.headline, str):
            return [self.headline] if self.headline else []
        return self.headline

    def faults(self) -> list[str]:
        """What does not suit its kind."""
        given = {key for keys in _KEYS_OF.values() for key in keys if getattr(self, key) not in _NOTHING}
        faults = [
            f"{key}: A {self.kind} question has no use for it. It is for kind = "
            + " or ".join(f'"{kind}"' for kind, keys in _KEYS_OF.items() if key in keys)
            + "."
            for key in sorted(given - set(_KEYS_OF[self.kind]))
        ]
        if self.name and not re.fullmatch(r"[^\W\d][\w-]*", self.name):
            faults.append(f"name: {self.name!r} will not do: it must be one word, starting with a letter.")
        if self.kind in ("sweep", "tune") and not given & {"over", "variants"}:
            faults.append("over: Say what to vary, as in over.pace = [1, 2, 3], or give `variants`.")
        if self.kind == "compare" and "variant" not in given:
            faults.append("variant: Give the changes to try, as a table or the name of a house-rule file.")
        if self.kind == "tune" and len(given & {"target", "minimize", "maximize"}) != 1:
            faults.append("target: Give one of target, minimize and maximize.")
        if self.kind == "tune" and not isinstance(self.minimize or self.maximize, str):
            faults.append("minimize: A tune question aims at one metric, and takes no weights.")
        is_unnamed = "target" in given and not isinstance(self.target, dict)
        if (self.kind == "sensitivity" or is_unnamed) and not self.metric:
            faults.append("metric: Name the metric that this is about.")
        if len(given & {"highest", "lowest", "trial"}) > 1:
            faults.append("trial: Give only one of trial, highest and lowest.")
        if self.marks and self.show not in (None, "mean", "timeline"):
            faults.append('marks: They are drawn with show = "mean" or "timeline" only.')
        if self.band and self.show not in (None, "mean", "grid"):
            faults.append('band: It goes with show = "mean" or "grid" only.')
        if any("{" in each for each in self.headlines):
            faults.append("headline: It takes no placeholders. Put the figures in `finding`.")
        if self.kind == "narrate" and self.expect:
            faults.append("expect: One trial proves nothing. Put this under a run question.")
        return faults


_NOTHING: tuple[Any, ...] = (None, "", (), {})


class Study(Settings):
    """A study file's top level. Its questions are checked one by one, so that one fault hides no other."""

    title: str = ""
    intro: str = ""
    recommendation: str = ""


def amount(given: float | str, metric: str, is_chance: bool, *, signed: bool = False) -> float:
    """The number that an Amount stands for. `signed` allows a difference of chances."""
    if isinstance(given, str):
        if not is_chance:
            raise InputError(f"{given!r} will not do: {metric} is not a chance, so give a plain number.")
        value = float(f"{given.replace('%', '').strip()}e-2")
    else:
        value = given
    if is_chance and not -signed <= value <= 1:
        typed = given if isinstance(given, str) else f"{given:g}"
        raise InputError(f'{typed} will not do: {metric} is a chance, so write it as in "2%" or 0.02.')
    return value
