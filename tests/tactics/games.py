"""Small games with known answers, written as a user would write them."""

from typing import Literal

import montecarlo as mc

HOLD_AT_20 = [{"when": "total >= 20", "use": True}, False]


class Pig(mc.Scenario):
    goal: int = 100
    first_holds: mc.Tactic[bool] = HOLD_AT_20
    second_holds: mc.Tactic[bool] = HOLD_AT_20

    def start(self, dice):
        return {"mine": 0, "his": 0, "total": 0, "first": True}

    def step(self, s, dice):
        roll = dice.roll("1d6", "die")
        s.total = mc.where(roll == 1, 0, s.total + roll)
        sees, passes = {"total": s.total, "mine": s.mine, "his": s.his}, roll == 1
        for key, side, turn in (("first_holds", "a", s.first), ("second_holds", "b", ~s.first)):
            with mc.when(turn & (roll > 1) & (s.mine + s.total < self.goal)):
                passes |= dice.decide(key, sees=sees, side=side)
        with mc.when(passes):
            s.mine, s.his, s.total, s.first = s.his, s.mine + s.total, 0, ~s.first

    def finished(self, s):
        return s.mine + s.total >= self.goal

    def metrics(self, s):
        return {"first_wins": s.first & self.finished(s)}

    def tactics_goal(self):
        return {"maximize": "first_wins"}


class Penalty(mc.Scenario):
    """Kicker and keeper choose at the same moment. A kick that the keeper guesses may still go in."""

    kicks: mc.Tactic[Literal["left", "right"]] = "left"
    dives: mc.Tactic[Literal["left", "right"]] = "left"
    shots: int = 1

    def start(self, dice):
        return {"goals": 0, "taken": 0}

    def step(self, s, dice):
        left = dice.decide("kicks", sees={"taken": s.taken, "goals": s.goals}) == "left"
        guess = dice.decide("dives", sees={"taken": s.taken, "goals": s.goals}, side="b") == "left"
        needs = mc.where(left == guess, mc.where(left, 5, 2), 10)
        s.goals += dice.roll("1d10", "shot") <= needs
        s.taken += 1

    def finished(self, s):
        return s.taken >= self.shots

    def metrics(self, s):
        return {"goals": s.goals, "most": 2 * s.goals > self.shots}

    def tactics_goal(self):
        return {"maximize": "goals"}


class Door(mc.Scenario):
    """Waiting is free and is the given tactic, so it ties with trying the door in every step but the last."""

    does: mc.Tactic[Literal["wait", "try", "kick"]] = "wait"
    max_turns: int = 200

    def start(self, dice):
        return {"open": False, "jammed": False}

    def step(self, s, dice):
        does, roll = dice.decide("does"), dice.roll("1d6", "door")
        s.open = ((does == "try") & (roll <= 2)) | ((does == "kick") & (roll == 1))
        s.jammed = (does != "wait") & (roll == 6)

    def finished(self, s):
        return s.open | s.jammed

    def step_limit(self):
        return self.max_turns

    def metrics(self, s):
        return {"open": s.open}


class Reroll(mc.Scenario):
    """He may roll a d6 again, and must keep the second. If `blind`, he decides without seeing the first."""

    again: mc.Tactic[bool] = False
    blind: bool = False

    def start(self, dice):
        roll = dice.roll("1d6", "first")
        with mc.when(dice.decide("again", sees={} if self.blind else {"roll": roll})):
            second = dice.roll("1d6", "second")
        return {"total": second.otherwise(roll)}

    def step(self, s, dice):
        pass

    def finished(self, s):
        return True

    def metrics(self, s):
        return {"total": s.total, "one": s.total == 1, "six": s.total == 6}
