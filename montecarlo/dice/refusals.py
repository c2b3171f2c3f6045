"""What the parser says of text that it refuses or warns of, with each way to rewrite it."""

import re
from collections.abc import Callable

from montecarlo.dice.die import FaceTest
from montecarlo.dice.formula import Formula, Pool
from montecarlo.dice.limits import MAX_DICE
from montecarlo.errors import InputError

_EXAMPLES = "Write dice like 3d6, 1d-2, 6dx2, 4d6kh3, 2d6ro1, 1d6!, 6d10cs>=8 or 3d6<=12."
_LONGEST_QUOTE = 40
_RANGE = re.compile(r"\(?([0-9]+) ?- ?([0-9]+)(?![0-9]| ?d| ?[x*] ?[0-9(]* ?d)")
_LOOK_ALIKES = str.maketrans("lio|", "1101")
# By how the text that was not understood begins. A group in the pattern fills its reason.
_OTHER_SPELLINGS = {
    r"r(?![a-z])((?:[<>]?=)?[0-9]+)?(?![<>])": r"r rerolls once in Foundry, and again and again in Roll20. "
    r"Write ro\1 for once, or rr\1 for until it is clear.",
    r"r[<>]": "r rerolls once in Foundry, and again and again in Roll20. Write ro for once, or rr for until "
    "it is clear, and then <= or >= with the last face that counts, as in 2d6ro<=2.",
    r"r[or]|!|k[hl]?(?![a-z])|d[hl]|cs": "a die's rules go in the order reroll, explode, keep, count, and "
    "only keeps may be repeated, as in 6d10ro1!kh3cs>=8.",
    r"e(?![a-z])": "for exploding dice, write ! to earn another die or !! to add to the same one.",
    r"d([0-9]+)$": r"to drop the lowest, write dl\1. To add another die, write +d\1.",
    r"[<>=]": "a roll takes one test, written <=, >= or =. For a second, put the first in brackets.",
    r"\.\.": "a range of numbers is for `montecarlo dice`. Here, give one number.",
}
_NOT_OFFERED = {
    r"[/÷]": "division is not offered, since games round it differently. For half a d6, write 1d3.",
    r"[0-9]\.[0-9]|^[^{]*[0-9],[0-9]": "only whole numbers will do, with no separators.",
    r"d[0-9]+x(?:$|[<>=xok])": "x multiplies here. For Foundry's exploding dice, write !, as in 5d10!.",
}


def quoted(text: str) -> str:
    return repr(text[:_LONGEST_QUOTE]) + ("..." if len(text) > _LONGEST_QUOTE else "")


def diagnosis(text: str, rest: str, reads: Callable[[str], bool]) -> str:
    """Why the grammar has no place for the rest of the text."""
    for pattern, reason in _NOT_OFFERED.items():
        if re.search(pattern, text):
            return reason
    # Scanned books turn 1 into l or I, and 0 into O. The l of kl and dl is meant, and the o of ro.
    mended = re.sub(
        r"(?<![kd])l|[i|]|(?<!r)o|(?<=d)l(?=[0-9o])", lambda found: found[0].translate(_LOOK_ALIKES), text
    )
    if mended != text and "d" in text and re.search("[0-9]|^.d$", text) and reads(mended):
        return f"it has a letter in place of a digit. Did you mean {mended!r}?"
    for pattern, reason in _OTHER_SPELLINGS.items() if rest != text else ():
        if found := re.match(pattern, rest):
            return found.expand(reason)
    if rest:
        return f"{rest[:_LONGEST_QUOTE]!r} is not understood. {_EXAMPLES}"
    if text.count("(") > text.count(")") or text.count("{") > text.count("}"):
        return "a bracket is not closed."
    return f"{'it ends too soon' if text else 'it is empty'}. {_EXAMPLES}"


def refuse_range(text: str) -> None:
    """Older books write 2d6 as 2-12, which arithmetic would read as -10."""
    if not (match := _RANGE.match(text)):
        return
    low, high = int(match[1]), int(match[2])
    fits = [
        Formula((Pool(sides, size, size),), low - size)
        for sides in (4, 6, 8, 10, 12, 20, 100, 3, 2)
        for size, left_over in [divmod(high - low, sides - 1)]
        if 0 < size <= MAX_DICE and not left_over
    ]
    example = min(fits, key=lambda fit: abs(fit.constant)).notation() if fits else "2d6"
    raise InputError(
        f"{low}-{high} looks like a range or a date, which does not say what to roll. "
        f"Write the dice, such as {example}, or a single number."
    )


def strict_total(
    left: str, relation: str, right: str, number: int, is_dice_first: bool, can_count: bool
) -> InputError:
    past = 1 if relation == ">" else -1
    total = f"({left})" if can_count and relation == ">" else left
    strict = f"{total}{relation}={number + past}" if is_dice_first else f"{number - past}{relation}={right}"
    counting = f" To count dice, write {left}cs{relation}={number} or {left}cs{relation}={number + past}."
    return InputError(
        f"in Roll20 {relation} includes the number and counts dice, and elsewhere it does neither. To test "
        f"the total, write {strict}, or {total}{relation}={right} to include {number}."
        + (counting if can_count else "")
    )


def strict_face(dice: str, relation: str, number: int) -> InputError:
    past = number + (1 if relation == ">" else -1)
    return InputError(
        f"{relation} includes the number in Roll20, and not in other tools. "
        f"Write {dice}{relation}={number} to include {number}, or {dice}{relation}={past} not to."
    )


def no_test(dice: str, explodes: bool) -> InputError:
    total = f" To test the total, write ({dice})>=1d6 or the like." if explodes else ""
    return InputError(f"the test after {dice} takes one number, as in {dice}1 or {dice}>=5.{total}")


def face_or_total(dice: str, test: FaceTest) -> InputError:
    written = f"{test.relation}{test.number}"
    return InputError(
        f"write {dice}{written} for dice that explode on {test.words}, "
        f"or ({dice}){written} to test the total."
    )


def no_such_face(dice: str, test: FaceTest, explodes: bool) -> InputError:
    total = f" To test the total, write ({dice}){test.relation}{test.number}." if explodes else ""
    return InputError(f"the test after {dice} is of each die's face, and no face is {test.words}.{total}")


def total_or_count(dice: str, target: str, number: int) -> str:
    return (
        f"{dice}>={target} tests the total, but some tools count the dice. "
        f"Write ({dice})>={target} for the total, or {dice}cs>={number} to count."
    )


def times_or_explosion(dice: str, factor: int) -> str:
    exploding = re.sub(rf"(d ?{factor})", r"\1!", dice, count=1)
    return (
        f"{dice}x{factor} multiplies by {factor} here, but explodes in Foundry. "
        f"Write {dice}*{factor} to multiply, or {exploding} to explode."
    )
