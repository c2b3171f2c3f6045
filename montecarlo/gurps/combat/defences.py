"""Active defences and retreats, on any footwear."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from montecarlo.engine.language.decisions import Option
from montecarlo.errors import InputError
from montecarlo.gurps.character.character import Stats
from montecarlo.gurps.ground.rules import FootingRules
from montecarlo.gurps.ground.slips import PRONE, STANDING, Actor, Footwork
from montecarlo.gurps.rolls import success_roll
from montecarlo.scenario import Column, Roller, Tactic, Value, lift, param, pick, when, where, words
from montecarlo.scenario.party import is_conditional, options_used

DefenceChoice = Literal["best", "dodge", "parry", "block"]


class DefenceRules(FootingRules):
    """Footing, with retreats and the defences of someone who is down."""

    retreat_dodge: int = param(3, "What a retreat adds to Dodge")
    retreat_parry: int = param(1, "What a retreat adds to Parry")
    retreat_block: int = param(1, "What a retreat adds to Block")
    gear_fall_margin: int = param(
        4, "A retreat roll on snowshoes or skis failed by this much is a fall; by less, they are stuck", low=1
    )
    kneeling_defence: int = param(-2, "Added to defences while kneeling")
    sitting_defence: int = param(-2, "Added to defences while sitting")
    prone_defence: int = param(-3, "Added to defences while prone")


@dataclass(frozen=True, eq=False)
class Guard:
    """The defences open to someone, before ground, posture and retreat."""

    dodge: Value
    parry: Value
    block: Value
    may_parry: Column | bool
    may_block: Column | bool
    # Whether he takes a parry or block that is open to him even when Dodge is better.
    insists: Column | bool
    retreats: Column | bool
    # Whether he has already retreated from this attacker in this turn, and so keeps the bonus.
    backing: Column | bool = False

    @classmethod
    def of(cls, stats: Stats, tactic: Tactic[DefenceChoice], retreats: Column | bool) -> "Guard":
        """A conditional tactic leaves every defence open, to be `narrowed` blow by blow."""
        if "parry" in options_used(tactic) and stats.parry is None:
            raise InputError("They cannot parry with this weapon. Choose another defence.")
        if "block" in options_used(tactic) and stats.block is None:
            raise InputError("They cannot block without a shield and skill: give shield.db and shield.skill.")
        choice = "best" if is_conditional(tactic) else tactic
        return cls(
            dodge=stats.dodge,
            parry=stats.parry or 0,
            block=stats.block or 0,
            may_parry=stats.parry is not None and choice in ("best", "parry"),
            may_block=stats.block is not None and choice in ("best", "block"),
            insists=choice != "best",
            retreats=retreats,
        )

    def narrowed(self, defence: Option) -> "Guard":
        """What is left of it in the trials where he has decided on one defence."""
        named = [option for option in defence.options if option != "best"]
        return replace(
            self,
            may_parry=self.may_parry & ~defence.among(*(option for option in named if option != "parry")),
            may_block=self.may_block & ~defence.among(*(option for option in named if option != "block")),
            insists=self.insists | (defence != "best"),
        )


def defences_open(stats: Stats) -> tuple[str, ...]:
    """The options of a choice of defence."""
    scores = {"parry": stats.parry, "block": stats.block}
    return ("best", "dodge", *(name for name, score in scores.items() if score is not None))


@dataclass(frozen=True, eq=False)
class Defence:
    """How a defence went. All are false in trials where none was rolled."""

    rolled: Column
    succeeded: Column
    parried: Column
    blocked: Column
    tried_retreat: Column
    stuck: Column
    toppling: Column


class Defences(Footwork):
    """The rules of one defence, and of the retreat that goes with it."""

    rules: DefenceRules = DefenceRules()

    def defend(self, dice: Roller, who: Actor[Any], guard: Guard, modifier: Value, label: str) -> Defence:
        """Choose a defence, try any retreat, and roll. Call `recover` once any damage is resolved."""
        rules, posture = self.rules, who.state.posture
        with when(self.can_retreat(who) & guard.retreats) as retreating:
            stuck, toppling = self.gear_roll(dice, who, f"{label}: retreat")
        parries, blocks = self.choose_defence(guard, retreating | guard.backing)
        score = where(parries, guard.parry, where(blocks, guard.block, guard.dodge))
        bonus = where(parries, rules.retreat_parry, where(blocks, rules.retreat_block, rules.retreat_dodge))
        by_posture = pick(posture, (0, rules.kneeling_defence, rules.sitting_defence, rules.prone_defence))
        steps_back = (retreating & ~stuck) | guard.backing
        target = score + modifier + who.footing.defence_modifier + by_posture + where(steps_back, bonus, 0)
        how = words(parries + 2 * blocks, ("dodge", "parry", "block")) + words(
            steps_back, ("", " while retreating")
        )
        roll = success_roll(dice, target, label, rules=rules, who=who.name, to=how)
        dice.say(words(roll.succeeded, (", and fails", ", and succeeds")))
        rolled = roll.succeeded | roll.failed
        return Defence(rolled, roll.succeeded, rolled & parries, rolled & blocks, retreating, stuck, toppling)

    def can_retreat(self, who: Actor[Any]) -> Column:
        posture = who.state.posture
        return lift((posture == STANDING) | ((posture == PRONE) & ~who.footing.has_gear))

    def choose_defence(self, guard: Guard, retreating: Column) -> tuple[Column, Column]:
        """Whether he parries, and whether he blocks. He counts on his retreat, and dodges on a tie."""
        dodge = guard.dodge + where(retreating, self.rules.retreat_dodge, 0)
        parry = guard.parry + where(retreating, self.rules.retreat_parry, 0)
        block = guard.block + where(retreating, self.rules.retreat_block, 0)
        parries = ((parry > dodge) | guard.insists) & guard.may_parry
        blocks = ((block > where(parries, parry, dodge)) | guard.insists) & guard.may_block
        return parries & ~blocks, blocks

    def gear_roll(self, dice: Roller, who: Actor[Any], label: str) -> tuple[Column, Column]:
        """A retreat on snowshoes or skis: whether he is stuck, and whether he is about to fall."""
        with when(who.footing.has_gear):
            to = f"retreat on {who.footing.footwear}"
            roll = self.footing_roll(dice, who, who.footing.gear_target, label, to)
            toppling = roll.failed & (roll.missed_by >= self.rules.gear_fall_margin)
            dice.say(words(roll.failed + toppling, ("", ", and is stuck", ", and overbalances")))
            return roll.failed & ~toppling, toppling

    def recover(self, dice: Roller, who: Actor[Any], defence: Defence, label: str) -> None:
        """After a defence, someone still standing takes his gear's fall, or else makes a slip roll."""
        with when(defence.toppling & (who.state.posture == STANDING)):
            dice.say(f"{who.name} trips over the {who.footing.footwear}")
            self.fall(dice, who, PRONE)
        with when(defence.rolled & self.slips_after_defence()):
            self.slip(dice, who, f"{label}: slip")

    def slips_after_defence(self) -> bool:
        return True
