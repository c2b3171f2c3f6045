"""A roster as objects, for use in Python."""

from os import fspath
from typing import TypeVar

from montecarlo.disk import StrPath
from montecarlo.errors import InputError
from montecarlo.params.roster.reader import read_roster
from montecarlo.scenario import Params

Member = TypeVar("Member", bound=Params)


def load_roster(path: StrPath, like: type[Member] | Member) -> tuple[Member, ...]:
    """Each row of a CSV, TSV or xlsx file, as an object such as a `gurps.Character`.

    `like` is the class, whose defaults fill the blanks, or a character who fills them.
    """
    if isinstance(like, Params):
        return tuple(like.replace(row) for row in read_roster(type(like), fspath(path)))
    if isinstance(like, type) and issubclass(like, Params):
        return tuple(like(**row) for row in read_roster(like, fspath(path)))
    raise InputError(f"Say what the rows are with a class such as mc.gurps.Character, not {like!r}.")
