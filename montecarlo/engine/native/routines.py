"""Writes a routine: one loop over a block's rows that does a run of instructions."""

from functools import partial

from montecarlo.engine.native.instructions import GRAIN, Code, Shape
from montecarlo.engine.native.llvm_text import ROWS, SCALARS, SIZES, ZERO, Function, Term
from montecarlo.engine.native.rolls import roll_routine

# A long routine needs its registers. A short one is unrolled, by wider vectors.
LANES, _LONGEST_UNROLLED = 64, 8


def routine(name: str, shape: Shape) -> tuple[str, set[str]]:
    """The function's text, and the declarations that it needs."""
    if rolled := [literal for code, _, literal, *_ in shape if code is Code.ROLL]:
        return roll_routine(name, rolled[0])
    size = max(SIZES[SCALARS[width]] for code, width, *_ in shape if code is not Code.ADDRESS)
    is_slow = any(code in (Code.GATHER, Code.QUOTIENT, Code.REAL_REMAINDER) for code, *_ in shape)
    is_short = len(shape) <= _LONGEST_UNROLLED
    writer = _Writer((8 if is_slow else GRAIN // size) if is_short else LANES)
    writer.loop(ROWS, writer.lanes, partial(writer.write, shape))
    return writer.as_routine(name)


class _Writer(Function):
    """Each `write_` method takes the scalar type of its result, its arguments, and any literals."""

    def write(self, shape: Shape, row: Term) -> tuple[()]:
        self._row, terms = row, list[Term]()
        for code, width, literal, *args in shape:
            operands = [terms[arg] for arg in args] + ([] if literal is None else list(literal))
            terms.append(getattr(self, f"write_{code.name.lower()}")(SCALARS[width], *operands))
        return ()

    def write_constant(self, scalar: str) -> Term:
        return self.splat(self.word(scalar), once=True)

    def write_address(self, _: str) -> Term:
        return self.word("ptr")

    def write_load(self, scalar: str) -> Term:
        return self.load(self.start(scalar), scalar, self._row)

    def write_store(self, scalar: str, a: Term) -> Term:
        self.store(self.start(scalar), a, self._row)
        return a

    def write_cast(self, scalar: str, a: Term) -> Term:
        if a.is_real or scalar == "double":
            return self.convert("fptosi" if a.is_real else "sitofp", a, scalar)
        return self.resize(a, scalar)

    def write_add(self, _: str, a: Term, b: Term) -> Term:
        return self.apply("fadd" if a.is_real else "add", a, b)

    def write_subtract(self, _: str, a: Term, b: Term) -> Term:
        return self.apply("fsub" if a.is_real else "sub", a, b)

    def write_multiply(self, _: str, a: Term, b: Term) -> Term:
        return self.apply("fmul" if a.is_real else "mul", a, b)

    def write_divide(self, _: str, a: Term, b: Term) -> Term:
        return self.apply("fdiv", a, b)

    def write_floor(self, _: str, a: Term) -> Term:
        return self.call("floor", a)

    def write_minimum(self, _: str, a: Term, b: Term) -> Term:
        return self.select(self.apply("fcmp olt", a, b), a, b) if a.is_real else self.call("smin", a, b)

    def write_maximum(self, _: str, a: Term, b: Term) -> Term:
        return self.select(self.apply("fcmp ogt", a, b), a, b) if a.is_real else self.call("smax", a, b)

    def write_greater(self, _: str, a: Term, b: Term) -> Term:
        return self.resize(self.apply("fcmp ogt" if a.is_real else "icmp sgt", a, b), "i8")

    def write_equal(self, _: str, a: Term, b: Term) -> Term:
        return self.resize(self.apply("fcmp oeq" if a.is_real else "icmp eq", a, b), "i8")

    def write_and(self, _: str, a: Term, b: Term) -> Term:
        return self.apply("and", a, b)

    def write_and_not(self, _: str, a: Term, b: Term) -> Term:
        return self.apply("and", a, self.apply("xor", b, -1))

    def write_or(self, _: str, a: Term, b: Term) -> Term:
        return self.apply("or", a, b)

    def write_select(self, _: str, mask: Term, yes: Term, no: Term) -> Term:
        return self.select(self.apply("icmp slt", mask, 0), yes, no)

    def write_count(self, _: str, mask: Term, total: Term) -> Term:
        count = self.call("ctpop", self.packed(self.apply("icmp slt", mask, 0)))
        so_far = self.load(total, "i64", ZERO, 0)
        self.store(total, self.apply("add", so_far, self.resize(count, "i64", "zext")), ZERO)
        return mask

    def write_gather(self, scalar: str, table: Term, place: Term, last: Term) -> Term:
        # The rows that pad a block hold anything.
        place = self.resize(self.call("umin", place, last), "i64", "zext")
        found = Term("poison", scalar, self.lanes)
        for lane in range(self.lanes):
            index = self.let(f"extractelement {place}, i32 {lane}", "i64", 0)
            found = self.let(
                f"insertelement {found}, {self.load(table, scalar, index, 0)}, i32 {lane}", scalar
            )
        return found

    def write_quotient_by(self, scalar: str, a: Term, divisor: int, may_be_negative: bool) -> Term:
        if not may_be_negative:
            return self.apply("udiv", a, divisor)
        # ~a // d is ~(a // d), and ~a is not negative.
        sign = self.apply("ashr", a, 8 * SIZES[scalar] - 1)
        return self.apply("xor", self.apply("udiv", self.apply("xor", a, sign), divisor), sign)

    def write_quotient(self, scalar: str, a: Term, b: Term) -> Term:
        if a.is_real:
            return self._real_quotient(a, b)
        # Dividing by 0, or the least number by -1, would stop the process, and padding may hold either.
        b = self.select(self.apply("icmp eq", b, 0), b.like(1), b)
        if scalar != "i64":
            # There is no vector division of whole numbers, and these fractions are exact enough.
            x, y = (self.convert("sitofp", each, "double" if scalar == "i32" else "float") for each in (a, b))
            whole = self.call("floor", self.apply("fdiv", x, y))
            return self.resize(self.convert("fptosi", whole, "i64" if scalar == "i32" else "i32"), scalar)
        is_negation = self.apply("icmp eq", b, -1)
        a = self.select(is_negation, self.apply("sub", a.like(0), a), a)
        b = self.select(is_negation, b.like(1), b)
        whole = self.apply("sdiv", a, b)
        rest = self.apply("sub", a, self.apply("mul", whole, b))
        signs_differ = self.apply("icmp slt", self.apply("xor", rest, b), 0)
        return self.apply(
            "add", whole, self.resize(self.apply("and", self.apply("icmp ne", rest, 0), signs_differ), scalar)
        )

    # These three follow Python's divmod of floats step by step, as numpy does, so that they round alike.

    def write_real_remainder(self, _: str, a: Term, b: Term) -> Term:
        rest, is_turned = self._truncated_remainder(a, b)
        return self.select(is_turned, self.apply("fadd", rest, b), rest)

    def _real_quotient(self, a: Term, b: Term) -> Term:
        rest, is_turned = self._truncated_remainder(a, b)
        near = self.apply("fdiv", self.apply("fsub", a, rest), b)
        near = self.select(is_turned, self.apply("fsub", near, 1), near)
        whole = self.call("floor", near)
        return self.select(
            self.apply("fcmp ogt", self.apply("fsub", near, whole), 0.5), self.apply("fadd", whole, 1), whole
        )

    def _truncated_remainder(self, a: Term, b: Term) -> tuple[Term, Term]:
        rest = self.apply("frem", a, b)
        signs_differ = self.apply("xor", self.apply("fcmp olt", rest, 0), self.apply("fcmp olt", b, 0))
        return rest, self.apply("and", self.apply("fcmp one", rest, 0), signs_differ)
