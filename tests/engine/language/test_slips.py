"""Python that would give a wrong number is refused, and Python that is harmless is not.

The rules are compiled from text, so that they have no source to read, as at a bare prompt.
"""

import sys
from textwrap import indent

import numpy as np
import pytest

import montecarlo as mc
from tests.engine.toys import odds

PRELUDE = """
import collections, contextlib, dataclasses, functools, itertools, os, random, secrets, types
from random import randrange
import numpy as np
import montecarlo as mc
from montecarlo import when as only_if

GENERATOR, OWN, SHARED, LOG, CACHE, BONUS = np.random.default_rng(1), random.Random(1), {"n": 0}, [], {}, 0

def d6(): return random.randint(1, 6)
def add_to(items): items.append(2)
def note(): SHARED["n"] = 2
def set_bonus():
    global BONUS
    BONUS = 2
def cached(n):
    if n not in CACHE: CACHE[n] = n
    return CACHE[n]

@contextlib.contextmanager
def provided(test):
    with mc.when(test): yield

@dataclasses.dataclass
class Box:
    n: int = 0

class Made(mc.Scenario):
    def start(self, dice): return {"x": 0, "team": [{"hp": 1}, {"hp": 1}]}
    def finished(self, s): return s.steps >= 1
    def metrics(self, s): return {"x": s.x}
    @functools.cached_property
    def two(self): return 2
    def step(self, s, dice):
        roll = dice.roll("1d6", "die")
        six = roll == 6
"""


def made(body):
    """A scenario whose step goes on with this text, in which `;;` ends a line and `WHEN` opens a block."""
    names = {"__name__": "__main__"}
    lines = body.replace(";;", "\n").replace("WHEN", "with mc.when(six):")
    exec(PRELUDE + indent(lines, " " * 8), names)
    return names["Made"]()


def assert_refused(body, advice):
    scenario = made(body)
    for method in ("exact", "sample"):  # the first refusal must not hide the slip from the second run
        with pytest.raises(mc.InputError, match=advice):
            mc.run(scenario, method=method, trials=100, seed=1)
    assert sys.getprofile() is None


@pytest.mark.parametrize(
    "body",
    [
        "def f():;; WHEN return 11;; return 2;;s.x = f()",
        "def f():;; WHEN return 11;;s.x = f() or 0",
        "def f():;; WHEN return self.two;;s.x = f() or 0",
        "def f():;; WHEN return roll;;s.x = f()",
        "WHEN return;;s.x = 1",
        "with only_if(False): return;;s.x = 1",
        "with provided(six): return;;s.x = 1",
        "with contextlib.ExitStack() as e:;; e.enter_context(mc.when(six));; return;;s.x = 1",
        "WHEN;; with mc.when(True): return;;s.x = 1",
        "WHEN;; try: return;; finally: s.x = 2;;s.x += 1",
        "for n in range(3):;; with mc.when(roll == n + 1):;;  s.x = 1;;  break",
        "for n in range(3):;; WHEN continue;; s.x += 1",
        "for n in range(3):;; s.x += 1;; WHEN return",
        "n = 0;;while n < 3:;; n += 1;; s.x += 1;; WHEN break",
        "try:;; WHEN raise KeyError;; s.x = 1;;except KeyError: pass",
    ],
)
def test_a_jump_out_of_when_is_refused(body):
    assert_refused(body, r"mc\.when\(~condition\)")


@pytest.mark.parametrize(
    "body",
    ["mc.when(six);;s.x = 1", "(lambda: only_if(six))()", "one = mc.chosen(roll % 2, s.team);;one.hp = 0"],
)
def test_a_forgotten_with_is_refused(body):
    assert_refused(body, "Write `with mc")


@pytest.mark.parametrize(
    "body",
    [
        "b = 0;;WHEN b = 2;;s.x = b",
        "b = 0;;with provided(six): b = 2;;s.x = b",
        "b = roll;;WHEN b += 1;;s.x = b",
        "WHEN roll = dice.roll('1d6', 'again');;s.x += roll > 3",
        "WHEN b = self.two;;s.x = b",
        "WHEN b = roll;;s.x = b",
        "WHEN b = roll + 2;;s.x = b",
        "def f():;; WHEN return roll + 2;;s.x = f()",
        "b = 0;;for n in range(9):;; s.x += b;; WHEN;;  if n == 7: b = 1",
        "b = 0;;get = lambda: b;;WHEN b = 2;;s.x = get()",
        "b = 0;;def f():;; nonlocal b;; b = 2;;WHEN f();;s.x = b",
        "b = 0;;WHEN;; with mc.when(roll > 0): b = mc.where(roll > 2, 1, b);;s.x = b",
        "b = dict(n=0);;WHEN b['n'] = 2;;s.x = b['n']",
        "b = {};;WHEN b.update(n=2);;s.x = b.get('n', 0)",
        "b = collections.Counter();;WHEN b['n'] += 2;;s.x = b['n']",
        "b = {'a': [[0]]};;c = b['a'][0];;WHEN c[0] = 2;;s.x = b['a'][0][0]",
        "b = [];;WHEN add_to(b);;s.x = sum(b)",
        "b = [];;WHEN b.append(roll * 2);;s.x = sum(b)",
        "b = [];;def f(items):;; WHEN items.append(2);;f(b);;s.x = sum(b)",
        "b = [];;WHEN b.append(dice.roll('1d6', 'more'));;s.x = len(b)",
        "b = [];;WHEN b.append(six);;if b: s.x = 1",
        "b = [1, 2];;WHEN b.pop();;s.x = sum(b)",
        "b = set();;WHEN b.add(1);;s.x = len(b)",
        "b = np.zeros(2, int);;WHEN b[0] = 2;;s.x = b[0]",
        "b = Box();;WHEN b.n = 2;;s.x = b.n",
        "b = types.SimpleNamespace(n=0);;WHEN b.n = 2;;s.x = b.n",
        "self._b = 0;;WHEN self._b = 2;;s.x = self._b",
        "WHEN note();;s.x = SHARED['n']",
        "WHEN LOG.append(1);;s.x = len(LOG)",
        "WHEN set_bonus();;s.x = BONUS",
    ],
)
def test_a_python_value_changed_under_when_is_refused(body):
    assert_refused(body, r"mc\.where\(condition")


@pytest.mark.parametrize(
    "body",
    [
        "s.x = d6()",
        "s.x = randrange(6)",
        "s.x = OWN.randint(1, 6)",
        "s.x = GENERATOR.integers(6)",
        "s.x = np.random.randint(6)",
        "s.x = np.random.default_rng().integers(6)",
        "s.x = (lambda: np.random.default_rng(1).integers(6))()",
        "from numpy.random import default_rng;;s.x = default_rng().integers(6)",
        "s.x = random.Random().randint(1, 6)",
        "random.seed(1);;s.x = d6()",
        "s.x = secrets.randbelow(6)",
        "s.x = secrets.choice([1, 2])",
        "s.x = os.urandom(1)[0]",
        "s.x = roll.map(lambda n: n + d6())",
        "s.x = mc.Dice('3d').roll(1, seed=1)[0]",
    ],
)
def test_chance_from_elsewhere_is_refused(body):
    assert_refused(body, r"dice\.roll")


@pytest.mark.parametrize("body", ["dice.roll(f'{roll}d6', 'more')", "mc.Dice('1d+' + str(roll))"])
def test_a_column_in_dice_text_is_explained(body):
    assert_refused(body, r"^[ -~]*cannot hold a column[ -~]*$")


@pytest.mark.parametrize(
    ("body", "mean"),
    [
        ("WHEN;; s.x = 6;; return", 1),
        ("WHEN;; with mc.when(roll > 1):;;  s.x = 6;;  return", 1),
        ("if self.two:;; WHEN;;  s.x = 6;;  return;;else: s.x = 9", 1),
        ("def f():;; WHEN return dice.roll('1d3', 'more');;s.x = f().otherwise(0)", 1 / 3),
        ("def f():;; with mc.when(roll > 2), mc.when(six) as here: return here * 6;;s.x = f()", 1),
        ("def f(): s.x = 6;;WHEN return f()", 1),
        ("def f():;; with mc.when(True): return 3;; return 2;;s.x = f()", 3),
        ("for n in range(3):;; WHEN;;  if n == 1: continue;;  s.x += 3", 1),
        ("n = 0;;while n < 3:;; n += 1;; WHEN;;  if n == 1: continue;;  s.x += 3", 1),
        ("WHEN;; for n in range(9):;;  if n == 6: break;;  s.x += 1;;for n in range(2): s.x += n", 2),
        ("WHEN;; b = [];; add_to(b);; b.append(4);; s.x = sum(b)", 1),
        ("b = [4];;WHEN;; add_to(b);; s.x = sum(b)", 1),
        ("for n in range(2):;; WHEN;;  b = [n];;  b.append(2);;  s.x += sum(k + n for k in b)", 7 / 6),
        ("b = 1;;WHEN;; b = 6;; s.x = b;;b = 1;;s.x += b", 2),
        ("b = 1;;with mc.when(six) as here: b = mc.where(here, 7, b);;s.x = b", 2),
        ("b = [roll];;WHEN b[0] += 6 * six;;s.x = b[0]", 4.5),
        ("b = roll == 1;;with mc.when(roll > 3) as here: b |= here & (roll < 6);;s.x += b", 0.5),
        ("WHEN b = roll + 6;;s.x = mc.where(six, b, 0)", 2),
        ("b = [];;WHEN b.append(dice.roll('1d3', 'more'));;s.x = b[0].otherwise(0)", 1 / 3),
        ("for n in range(3):;; WHEN b = dice.roll('1d3', f'{n}');; s.x += b.otherwise(0)", 1),
        ("WHEN b = roll, dice.roll('1d3', 'more');;s.x = b[0] + b[1].otherwise(0)", 3.5 + 1 / 3),
        ("for n in range(3):;; WHEN s.x += 6;; break", 1),
        ("WHEN hit = dice.roll('1d2', 'more') == 1;;s.x += hit", 1 / 12),
        ("WHEN s.x = cached(3) * self.two", 1),
        ("try:;; with provided(six): s.x = 6;;finally: s.x += 1", 2),
        ("s.x = 2 ** (roll % 3 + 1)", 14 / 3),
        ("s.x = (8 * 0.5 ** (roll % 2)) // 1", 6),
        ("s.x = np.power(2, roll)", 21),
        ("s.x = roll ** dice.roll('1d2', 'power')", (21 + 91) / 12),
        ("s.x = 2 ** (s.steps + roll)", 21),
    ],
)
def test_a_sound_rule_gives_its_number(body, mean):
    assert sum(x * chance for x, chance in odds(made(body)).items()) == pytest.approx(mean)


@pytest.mark.parametrize(
    ("name", "meant"), [("landng", "landing"), ("Landing", "landing"), ("note", "notes")]
)
def test_a_method_that_nearly_names_a_rule_is_refused(name, meant):
    soft = type("Soft", (mc.gurps.Fight,), {name: lambda self: 0, "__module__": __name__})
    with pytest.raises(mc.InputError, match=f"Did you mean '{meant}'"):
        mc.run(soft(), trials=10)


def test_a_helper_may_have_a_name_like_a_rule_and_what_is_no_rule_may_be_random():
    class Helped(type(made(""))):
        def stages(self):
            return 3

        def jitter(self):  # no rule calls it
            return np.random.default_rng().random()

        def step(self, s, dice):
            s.x = self.stages()

    assert odds(Helped()) == {3: 1}


@pytest.mark.parametrize(
    "source",
    [
        "iter([1, 1, 5])",
        "iter(range(1, 9))",
        "(n for n in [1, 1, 5])",
        "(lambda: (yield from [1, 1, 5]))()",
        "map(abs, [1, 1, 5])",
        "reversed([5, 1, 1])",
        "itertools.count(1)",
        "itertools.cycle([1, 1, 5])",
        "itertools.chain([1], [1, 5])",
    ],
)
def test_taking_from_an_iterator_under_when_is_refused(source):
    with pytest.raises(mc.InputError, match="the iterator 'bonuses'"):
        mc.run(made(f"bonuses = {source};;WHEN s.x += next(bonuses);;s.x += next(bonuses)"))


@pytest.mark.parametrize(
    ("body", "mean"),
    [
        (
            "n = itertools.count();;WHEN s.x += dice.roll('1d2', f'r{next(n)}');;dice.roll(1, f'r{next(n)}')",
            0.25,
        ),
        ("n = iter([6, 1]);;first = next(n);;WHEN s.x += first;;s.x += next(n)", 2),
        ("for n in iter([2, 4]):;; WHEN s.x += n", 1),
    ],
)
def test_an_iterator_that_does_no_harm_is_let_be(body, mean):
    assert mc.run(made(body), method="exact").estimate("x").estimate == pytest.approx(mean)
