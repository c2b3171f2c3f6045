"""Small scenarios whose answers are known in closed form."""

import montecarlo as mc


class WaitForSix(mc.Scenario):
    """Roll until a 6. The wait is geometric, and so the ones rolled on the way average 1."""

    limit: int = 200

    def start(self, dice):
        return {"done": False, "ones": mc.Counter(), "hours": mc.Counter()}

    def step(self, s, dice):
        roll = dice.roll("1d6", "try")
        s.done = roll == 6
        s.ones += roll == 1
        s.hours += 1 / 3

    def finished(self, s):
        return s.done

    def step_limit(self):
        return self.limit

    def metrics(self, s):
        return {"rolls": s.steps, "ones": s.ones, "hours": s.hours, "any_ones": s.ones > 0, "done": s.done}


def scenario(step, start=None, metrics=None, steps=1):
    """A scenario of so many steps, from plain functions. By default it has one value, `x`."""

    class Made(mc.Scenario):
        def start(self, dice):
            return {"x": 0} if start is None else start

        def step(self, s, dice):
            return step(s, dice)

        def finished(self, s):
            return s.steps >= steps

        def step_limit(self):
            return steps

        def metrics(self, s):
            return {"x": s.x} if metrics is None else metrics(s)

    return Made()


def odds(made, metric="x"):
    return mc.run(made, method="exact").distribution(metric).to_dict()
