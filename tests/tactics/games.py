"""Small games with known answers, written as a user would write them."""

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
