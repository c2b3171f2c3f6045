"""The names of traits and skills as people write them, and which traits bear on the rules."""

import re
from functools import lru_cache

from montecarlo.params.names import fold
from montecarlo.params.values import without_cost

LEVELLED = ("Hard to Kill", "Hard to Subdue", "Extra Attack")
TRAITS = (
    "Perfect Balance", "Excellent Balance", "Combat Reflexes", "High Pain Threshold", "Fit", "Very Fit",
    "Unfit", "Terrain Adaptation", "Sure-Footed", "Cannot Float", "Flight", "Injury Tolerance", *LEVELLED,
)  # fmt: skip
# What books print round a name: a list's caption, a skill's difficulty, a page, a cost, a full stop.
_BOOK_MARKS = re.compile(
    r"^(?:(?:dis)?advantages|perks|quirks|traits|skills): ?|\((?:[eah]|vh)\).*|\((?:p\. ?)?b\d+\)"
    r"|[ :(]+[-+]?\d+ ?(?:points?|pts?|cp)\b\.?\)?|[.*†]+$"
)
_WITH_LEVEL = re.compile(
    rf"({'|'.join(map(fold, LEVELLED))})s?(?:[ :(+×x]*(?:level )?([0-9]{{1,3}})\)?)?(?: ?\(.*)?"
)
_TOLERANCES = {"Unliving": "unliving", "Homogenous": "homogene?ous", "Diffuse": "diffuse"}
_NOT_ALOFT = re.compile(r"gliding|space ?flight only")
_QUIRK = re.compile(r"quirks?\b|@.*quirk.*@$")
# Traits of standing, learning and temper. One that is not here is named in results, in case it matters.
_MINOR = re.compile(
    r"(?:languages?|cultural (?:familiarit\w+|adaptability)|(?:high |low )?(?:status|tl)|(?:\w+ )?rank"
    r"|reputation|wealth|(?:very )?wealthy|comfortable|struggling|poor|dead broke|filthy rich|debt"
    r"|independent income|social (?:regard|stigma|chameleon)|legal (?:enforcement powers|immunity)"
    r"|clerical investment|duty|sense of duty|secret(?: identity)?|contacts?(?: group)?|patrons?|enem(?:y"
    r"|ies)|dependents?|claim to hospitality|appearance|attractive|(?:very )?(?:handsome|beautiful)|ugly"
    r"|hideous|charisma|voice|honest face|honesty|truthfulness|greed|miserliness|jealousy|lecherousness"
    r"|gluttony|curious|incurious|shyness|stubbornness|selfish|intolerance|odious personal habits?"
    r"|compulsive \w+|hidebound|callous|cannot (?:learn|speak)|mute|bad smell|taboo trait|eidetic memory"
    r"|empathy|intuition|common sense|light sleeper|deep sleeper|doesn.t (?:sleep|eat or drink)|unaging"
    r"|longevity|extended lifespan|dislikes?|likes)(?:$|[ :,])"
)


@lru_cache(maxsize=4096)
def split_name(name: str) -> tuple[str, str]:
    """A skill's or trait's folded name and specialty.

    >>> split_name("Survival (Arctic)")
    ('survival', 'arctic')
    """
    base, _, specialty = _plain(name).partition("(")
    return re.sub(r"/tl ?\d*\^?$", "", base).strip(), specialty.removesuffix(")")


def _plain(name: str) -> str:
    return _BOOK_MARKS.sub("", fold(without_cost(name))).strip()


def with_level(trait: str) -> tuple[str, int] | None:
    """The name and level of a trait whose level the rules use.

    >>> with_level("Hard to Kill 2 [4]"), with_level("Extra Attack")
    (('Hard to Kill', 2), ('Extra Attack', 1))
    """
    found = _WITH_LEVEL.fullmatch(_plain(trait))
    return found and (next(name for name in LEVELLED if fold(name) == found[1]), int(found[2] or 1))


def tolerances(trait: str) -> list[str]:
    """The kinds of Injury Tolerance that it names and that change wounds. Sheets also list them alone."""
    plain = _plain(trait)
    test = re.search if plain.startswith("injury tolerance") else re.fullmatch
    return [kind for kind, spelt in _TOLERANCES.items() if test(spelt, plain.removesuffix(" body"))]


def is_flight(trait: str) -> bool:
    base, specialty = split_name(trait)
    return base == "flight" and not _NOT_ALOFT.search(specialty)


def is_used(trait: str) -> bool:
    """Whether a rule here uses it."""
    if (base := split_name(trait)[0]) in ("flight", "injury tolerance"):
        return is_flight(trait) or bool(tolerances(trait))
    return base in map(fold, TRAITS) or bool(with_level(trait) or tolerances(trait))


def is_minor(trait: str) -> bool:
    """Whether its name shows that it has no bearing on marching, footing or fighting."""
    return bool(_QUIRK.match(fold(trait)) or _MINOR.match(split_name(trait)[0]))
