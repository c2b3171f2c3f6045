"""Splits a roll into the single dice of which a rule's pool is made."""

from functools import reduce

from montecarlo.dice.dice import Dice
from montecarlo.dice.formula import Pool, Term
from montecarlo.errors import InputError

# Each kind of die with its number; and the places that are kept, from 0 for the highest, unless all are.
Part = tuple[list[tuple[Dice, int]], range | None]


def members(dice: Dice, *, whole: bool) -> list[Part]:
    """With `whole`, the roll's total counts as one die."""
    formula = dice._written
    if any(term.table.earns_dice for term in formula.tabled):
        raise InputError(
            f"A pool cannot hold {dice}, whose dice earn more without end. Write !! to add to the same die. "
            'To count successes, write dice.pool("d10!cs>=8", label, size=6).total, or the like.'
        )
    if whole:
        return [([(dice, 1)], None)]
    is_split = all(term.times == 1 and (isinstance(term, Pool) or term.table.kinds) for term in formula.terms)
    if formula.constant or not formula.terms or not is_split:
        raise InputError(
            f"A pool is made of dice alone, such as 5d6 or 2d6+1d8, and {dice} is more than that. Add a "
            f'bonus to what you read from it. For whole rolls, write dice.pool("{dice}", label, size=3).'
        )
    return [_part(term) for term in formula.terms]


def _part(term: Term) -> Part:
    if isinstance(term, Pool):
        ranks = range(term.size - term.keep, term.size) if term.lowest else range(term.keep)
        return [(Dice(f"1d{term.sides}"), term.size)], ranks if term.drops else None
    kinds, keeps = [(Dice(text), number) for text, number in term.table.kinds], term.table.keeps
    every = range(sum(number for _, number in kinds))
    return kinds, reduce(lambda left, keep: keep.of(left), keeps, every) if keeps else None
