"""Compiles routines with llvmlite, each shape once in a process, and the few functions that drive them."""

import ctypes
import threading
from collections.abc import Callable, Iterable
from functools import cache, partial
from itertools import count
from typing import Any

from montecarlo.engine.native.instructions import BLOCK, Shape, UnsupportedError
from montecarlo.engine.native.routines import routine

# Runs the entries from `at[0]` on the block that begins at row `at[1]`, and then all of them on each later
# block. If a routine returns null, it leaves in `at` where that was, and returns 1.
_RUN = f"""
define i64 @NAME(ptr %code, ptr %end, ptr %at, i64 %total, ptr %keys) nounwind {{
begin:
  %at_row = getelementptr i64, ptr %at, i64 1
  %resumed = load ptr, ptr %at
  %resumed_row = load i64, ptr %at_row
  br label %block
block:
  %opening = phi ptr [%resumed, %begin], [%code, %onward]
  %first = phi i64 [%resumed_row, %begin], [%later, %onward]
  %left = sub i64 %total, %first
  %is_short = icmp ult i64 %left, {BLOCK}
  %rows = select i1 %is_short, i64 %left, i64 {BLOCK}
  br label %test
test:
  %entry = phi ptr [%opening, %block], [%next, %call]
  %is_end = icmp eq ptr %entry, %end
  br i1 %is_end, label %onward, label %call
call:
  %routine = load ptr, ptr %entry
  %next = call ptr %routine(ptr %entry, i64 %first, i64 %rows, ptr %keys)
  %is_stuck = icmp eq ptr %next, null
  br i1 %is_stuck, label %stuck, label %test
onward:
  %later = add i64 %first, {BLOCK}
  %more = icmp ult i64 %later, %total
  br i1 %more, label %block, label %done
stuck:
  store ptr %entry, ptr %at
  store i64 %first, ptr %at_row
  ret i64 1
done:
  ret i64 0
}}
"""
_ONE_AT_A_TIME = threading.RLock()


class Jit:
    """The process's machine code. It lasts as long as the process does."""

    def __init__(self) -> None:
        import llvmlite.binding as llvm

        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        machine = llvm.Target.from_default_triple().create_target_machine(
            cpu=llvm.get_host_cpu_name(), features=llvm.get_host_cpu_features().flatten(), opt=1, jit=True
        )
        llvm.check_jit_execution()
        self._parse = llvm.parse_assembly
        self._engine = llvm.create_mcjit_compiler(self._parse(""), machine)
        self._functions: dict[object, Any] = {}
        self.addresses: dict[Shape, int] = {}
        # Ctrl-C can come between compiling a routine and noting its address, so no name is used twice.
        self._serials = count()
        self.run = self.function(partial(_RUN.replace, "NAME"), 5)

    def function(self, written: Callable[[str], str], words: int) -> Any:
        """The function whose text is `written` under a name. It takes so many addresses or numbers."""
        with _ONE_AT_A_TIME:
            if written not in self._functions:
                kind = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_void_p] * words)
                name = f"function{next(self._serials)}"
                self._functions[written] = kind(*self._compiled(written(name), [name]))
        return self._functions[written]

    def add(self, shapes: Iterable[Shape]) -> None:
        """Give an address to each of these shapes that has none."""
        with _ONE_AT_A_TIME:
            new = [shape for shape in shapes if shape not in self.addresses]
            if not new:
                return
            names = [f"routine{next(self._serials)}" for _ in new]
            texts, declared = zip(*map(routine, names, new), strict=True)
            text = "\n".join([*set().union(*declared), *texts])
            self.addresses.update(zip(new, self._compiled(text, names), strict=True))

    def _compiled(self, text: str, names: list[str]) -> list[int]:
        self._engine.add_module(module := self._parse(text))
        self._engine.finalize_object()
        addresses = [self._engine.get_function_address(name) for name in names]
        self._engine.remove_module(module)
        return addresses


@cache
def _the_jit() -> Jit:
    return Jit()


def jit() -> Jit:
    with _ONE_AT_A_TIME:
        try:
            return _the_jit()
        except (ImportError, OSError, RuntimeError) as error:  # such as a system that forbids new code
            raise UnsupportedError from error
