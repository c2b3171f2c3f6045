"""The summary of a sheet: what was read, defaulted and ignored."""

import textwrap
import warnings
from dataclasses import dataclass, field

from montecarlo import errors
from montecarlo.display import Displayed, TextTable
from montecarlo.errors import InputWarning
from montecarlo.gurps.character.caveats import Caveat, Source, Topic
from montecarlo.gurps.character.character import Character, Stats, written
from montecarlo.gurps.character.levels import RelativeLevel
from montecarlo.gurps.character.traits import is_used

_ENCUMBRANCE = ("none", "light", "medium", "heavy", "extra-heavy")
_LIST_WIDTH = 70
_MAX_NAMED = 6
# A result names every one of these, however many there are.
PARTLY_USED = "traits, beyond what they add to their numbers"


@dataclass
class Remarks:
    """What the reader could not take from the sheet as it stood."""

    defaulted: list[tuple[str, str, str]] = field(default_factory=list)
    ignored: dict[str, list[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    _caveats: list[Caveat] = field(default_factory=list)
    _left_out: dict[tuple[Topic, str], list[str]] = field(default_factory=dict)

    def default(self, parameter: str, value: object, reason: str) -> None:
        self.defaulted.append((parameter, str(value), reason))

    def note(self, text: str, topic: Topic = "all", key: str = "") -> None:
        """For the account, and for results on this topic until the parameter `key` is overridden."""
        self.notes.append(text)
        self._caveats.append(Caveat(text=text, topic=topic, key=key))

    def doubt(self, who: str, text: str, topic: Topic = "all", key: str = "") -> None:
        """A note too grave to wait for a result."""
        self.note(text, topic, key)
        warnings.warn(self._caveats[-1].said_of(who), InputWarning, stacklevel=2)

    def limit(
        self, text: str, topic: Topic, key: str, source: Source, low: int, high: int | None = None
    ) -> None:
        """What to say if an override takes `source` out of this range and leaves `key` as it was read."""
        high = low if high is None else high
        self._caveats.append(Caveat(text=text, topic=topic, key=key, source=source, low=low, high=high))

    def ignore(self, kind: str, name: str, topic: Topic | None = None) -> None:
        """With a topic, the results on it say so too."""
        self.ignored.setdefault(kind, []).append(name)
        if topic:
            self._left_out.setdefault((topic, kind), []).append(name)

    def caveats(self, him: Character) -> tuple[Caveat, ...]:
        lists: dict[Topic, list[str]] = {}
        for (topic, kind), names in self._left_out.items():
            listed = ", ".join(dict.fromkeys(names)) if kind == PARTLY_USED else some_of(names)
            lists.setdefault(topic, []).append(f"{kind}: {listed}")
        return (
            *(
                each.replace({"value": written(him, each.key)}) if each.key else each
                for each in self._caveats
            ),
            *(
                Caveat(text=f"The rules leave out {'; '.join(kinds)}.", topic=on)
                for on, kinds in lists.items()
            ),
        )


def some_of(names: list[str]) -> str:
    return errors.some_of(dict.fromkeys(names), _MAX_NAMED)


@dataclass(frozen=True, repr=False)
class SheetSummary(Displayed):
    """A sheet's `character`, with an account of what was read, defaulted and ignored."""

    character: Character
    _file: str
    _remarks: Remarks

    def sheets(self) -> list[TextTable]:
        remarks = self._remarks
        defaulted = [parameter for parameter, *_ in remarks.defaulted]
        read = [row for row in _rows(Stats(self.character)) if row[0] not in defaulted]
        ignored = [row for kind, names in remarks.ignored.items() for row in _listed(kind, names)]
        others = [f'To arm them with another attack, name it after the file: "{self._file}#NAME".']
        return [
            TextTable(f"Read from {self._file}", ("parameter", "value"), read, remarks.notes),
            TextTable("Defaulted", ("parameter", "value", "why"), remarks.defaulted),
            TextTable(
                "Ignored",
                ("what", "which"),
                ignored or [("nothing", "")],
                others if "other attacks" in remarks.ignored else (),
            ),
        ]

    _sheets = sheets


def _rows(stats: Stats) -> list[tuple[str, str]]:
    him, weapon = stats.character, stats.character.weapon
    dice = weapon.damage.rolled_with(stats.thrust, stats.swing)
    values = {
        "name": him.name,
        **{name: getattr(him, name) for name in ("st", "dx", "iq", "ht")},
        **{name: getattr(stats, name) for name in ("per", "hp", "fp")},
        "basic_speed": f"{stats.basic_speed:g}",
        "basic_move": stats.basic_move,
        "basic_lift": f"{stats.basic_lift:,.10g} lb",
        "load": f"{him.load:,.10g} lb",
        "encumbrance": f"{stats.encumbrance} ({_ENCUMBRANCE[stats.encumbrance]})",
        **{name: getattr(stats, name) for name in ("move", "dodge", "thrust", "swing")},
        "sm": him.sm,
        "dr": him.dr,
        **{f"dr_bonus.{kind}": f"{bonus:+}" for kind, bonus in him.dr_bonus.items()},
        "weapon": weapon.name,
        "weapon.skill": _level(weapon.skill),
        "weapon.damage": f"{weapon.damage}, which is {dice}" if weapon.damage.base else weapon.damage,
        **({"weapon.every": weapon.every} if weapon.ranged else {"weapon.reach": weapon.reach}),
        "weapon.parry": stats.parry,
        "shield.db": him.shield.db,
        "shield.block": stats.block,
    }
    traits = list(filter(is_used, him.traits))
    return [
        *((name, "none" if value is None else str(value)) for name, value in values.items()),
        *_listed("traits", traits),
        *_listed("skills", [f"{name} {_level(level)}" for name, level in him.skills.items()]),
    ]


def _level(level: int) -> str:
    return f"{level} ({level.written})" if isinstance(level, RelativeLevel) else str(level)


def _listed(label: str, names: list[str]) -> list[tuple[str, str]]:
    """Rows that fit a terminal, with no name split unless it is too long for a row."""
    lines: list[str] = []
    for name in dict.fromkeys(names):
        if lines and len(lines[-1]) + len(name) < _LIST_WIDTH:
            lines[-1] += f"; {name}"
        else:
            lines += textwrap.wrap(name, _LIST_WIDTH)
    return [("" if place else label, line) for place, line in enumerate(lines or ["none"])]
