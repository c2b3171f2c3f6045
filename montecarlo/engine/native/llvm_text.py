"""Writes LLVM's text for a function on vectors."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from montecarlo.engine.native.instructions import IS_COLUMN

# For each of the engine's widths.
SCALARS = ("i8", "i8", "i16", "i32", "i64", "double")
SIZES = {"i8": 1, "i16": 2, "i32": 4, "i64": 8, "double": 8}


class Term(NamedTuple):
    """A value of the function: a vector of `scalar`, or with no `lanes` just one."""

    name: str
    scalar: str
    lanes: int = 0

    @property
    def type(self) -> str:
        return f"<{self.lanes} x {self.scalar}>" if self.lanes else self.scalar

    @property
    def is_real(self) -> bool:
        return self.scalar in ("float", "double")

    def like(self, number: float) -> "Term":
        """A constant of this type."""
        text = repr(float(number)) if self.is_real else str(int(number))
        return self._replace(name=f"splat ({self.scalar} {text})" if self.lanes else text)

    def __str__(self) -> str:
        return f"{self.type} {self.name}"


ZERO = Term("0", "i64")
# A routine's `%entry` points to its words, and it works on `%rows` rows from `%first`.
ROWS = Term("%rows", "i64")
_OF_A_ROUTINE = Term("%entry", "ptr"), Term("%first", "i64"), ROWS, Term("%keys", "ptr")


class Function:
    """A function's text, written an instruction at a time."""

    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        self.before: list[str] = []
        self.body: list[str] = []
        self.declared: set[str] = set()
        self.words = 1  # the first is the routine's own address
        self._names = 0

    def let(self, text: str, scalar: str, lanes: int | None = None, *, once: bool = False) -> Term:
        """Add an instruction here, or `once` before all loops."""
        self._names += 1
        (self.before if once else self.body).append(f"%v{self._names} = {text}")
        return Term(f"%v{self._names}", scalar, self.lanes if lanes is None else lanes)

    def loop(self, end: Term, stride: int, body: Callable[..., Sequence[Term]], *starts: Term) -> list[Term]:
        """`for index in range(0, end, stride): carried = body(index, *carried)`, and then what is carried."""
        self._names += 1
        own, starts = f"loop{self._names}", (ZERO, *starts)
        index, *carried = terms = [each._replace(name=f"%{own}.{n}") for n, each in enumerate(starts)]
        self.body.append(f"br label %{own}.in\n{own}.in:\nbr label %{own}\n{own}:")
        head = len(self.body)
        self.body.append(
            f"br {self.apply('icmp ult', index, end)}, label %{own}.on, label %{own}.out\n{own}.on:"
        )
        later = body(index, *carried)
        later = self.apply("add", index, stride), *later
        self.body.append(f"br label %{own}.back\n{own}.back:\nbr label %{own}\n{own}.out:")
        self.body[head:head] = [
            f"{term.name} = phi {term.type} [{start.name}, %{own}.in], [{again.name}, %{own}.back]"
            for term, start, again in zip(terms, starts, later, strict=True)
        ]
        return carried

    def apply(self, op: str, a: Term, b: Term | float) -> Term:
        b = b if isinstance(b, Term) else a.like(b)
        return self.let(f"{op} {a}, {b.name}", "i1" if "cmp" in op else a.scalar, a.lanes)

    def call(self, intrinsic: str, *args: Term) -> Term:
        a = args[0]
        scalar = {"double": "f64", "float": "f32"}.get(a.scalar, a.scalar)
        name = f"@llvm.{intrinsic}.v{a.lanes}{scalar}" if a.lanes else f"@llvm.{intrinsic}.{scalar}"
        self.declared.add(f"declare {a.type} {name}({', '.join(arg.type for arg in args)})")
        return self.let(f"call {a.type} {name}({', '.join(map(str, args))})", a.scalar, a.lanes)

    def convert(self, op: str, a: Term, scalar: str) -> Term:
        if a.scalar == scalar:
            return a
        return self.let(f"{op} {a} to {a._replace(scalar=scalar).type}", scalar, a.lanes)

    def resize(self, a: Term, scalar: str, widening: str = "sext") -> Term:
        return self.convert(widening if int(scalar[1:]) > int(a.scalar[1:]) else "trunc", a, scalar)

    def select(self, test: Term, yes: Term, no: Term) -> Term:
        return self.let(f"select {test}, {yes}, {no}", yes.scalar, yes.lanes)

    def packed(self, test: Term) -> Term:
        """One number, with a bit for each lane."""
        return self.let(f"bitcast {test} to i{test.lanes}", f"i{test.lanes}", 0)

    def any(self, test: Term) -> Term:
        return self.apply("icmp ne", self.packed(test), 0)

    def word(self, scalar: str = "i64") -> Term:
        """The entry's next word."""
        self.words += 1
        place = self.let(f"getelementptr i64, ptr %entry, i64 {self.words - 1}", "ptr", 0, once=True)
        word = self.let(f"load i64, {place}", "i64", 0, once=True)
        if scalar == "i64":
            return word
        op = {"ptr": "inttoptr", "double": "bitcast"}.get(scalar, "trunc")
        return self.let(f"{op} {word} to {scalar}", scalar, 0, once=True)

    def splat(self, one: Term, *, once: bool = False) -> Term:
        vector = one._replace(name="poison", lanes=self.lanes)
        first = self.let(f"insertelement {vector}, {one}, i32 0", one.scalar, once=once)
        everywhere = f"<{self.lanes} x i32> zeroinitializer"
        return self.let(f"shufflevector {first}, {vector}, {everywhere}", one.scalar, once=once)

    def start(self, scalar: str) -> Term:
        """Where this block begins in the slot or column that the next word names."""

        def once(text: str) -> Term:
            return self.let(text, "i64", 0, once=True)

        word = self.word()
        flag = once(f"and {word}, {IS_COLUMN}")
        # The flag is taken out of the address again by the same product.
        offset = once(f"sub {once(f'mul i64 %first, {SIZES[scalar]}')}, {IS_COLUMN}")
        address = once(f"add {word}, {once(f'mul {flag}, {offset.name}').name}")
        return self.let(f"inttoptr {address} to ptr", "ptr", 0, once=True)

    def at(self, start: Term, scalar: str, place: Term) -> Term:
        return self.let(f"getelementptr {scalar}, {start}, {place}", "ptr", 0)

    def load(self, start: Term, scalar: str, place: Term, lanes: int | None = None) -> Term:
        kind = Term("", scalar, self.lanes if lanes is None else lanes)
        return self.let(f"load {kind.type}, {self.at(start, scalar, place)}, align 1", scalar, kind.lanes)

    def store(self, start: Term, value: Term, place: Term) -> None:
        self.body.append(f"store {value}, {self.at(start, value.scalar, place)}, align 1")

    def text(self, name: str, parameters: Sequence[Term], result: Term) -> str:
        head = f"define {result.type} @{name}({', '.join(map(str, parameters))}) nounwind {{"
        return "\n".join((head, *self.before, *self.body, f"ret {result}", "}"))

    def as_routine(self, name: str, fails: Term | None = None) -> tuple[str, set[str]]:
        """Its text and declarations. It returns the next entry, or null if it `fails`."""
        following = self.at(_OF_A_ROUTINE[0], "i64", ZERO.like(self.words))
        result = self.select(fails, Term("null", "ptr"), following) if fails else following
        return self.text(name, _OF_A_ROUTINE, result), self.declared
