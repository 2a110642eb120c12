"""Sparing Numba the work whose results never run, which is a third of its time.

Numba optimises each function that is called and makes machine code of it, and then does both again in
every function above it. Here only the outermost is optimised, once, with all that it calls linked in.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

import llvmlite.binding as llvm
from numba.core.cgutils import normalize_ir_text
from numba.core.codegen import JITCodeLibrary

from mekatwin_native.compiling.release import RELEASE

# The llvmlite of Numba 0.62 puts a function's attribute on its result, and LLVM aborts.
_CAN_OPTIMISE_FOR_SIZE = RELEASE >= (0, 68)

STEP_NAMES: set[str] = set()
LEAN_STEP_NAMES: set[str] = set()


class _OptimisedOnce(JITCodeLibrary):
    def add_ir_module(self, ir_module: Any) -> None:
        """Without the first round of optimisation, which the final one repeats."""
        module = llvm.parse_assembly(normalize_ir_text(str(ir_module)))
        module.data_layout = self._codegen._data_layout
        self._final_module.link_in(module)


class _Bulky(_OptimisedOnce):
    def _optimize_final_module(self) -> None:
        """In one round, and with no loop unrolled but in the lean steps: that halves LLVM's time."""
        for function in self._final_module.functions:
            is_lean = any(f"{len(name)}{name}B" in function.name for name in LEAN_STEP_NAMES)
            if not (function.is_declaration or is_lean):
                function.add_function_attribute("optsize")
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _Step(_OptimisedOnce):
    """A function's code as it was written down, to be linked into its callers."""

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        # The linker takes only what is already called for, so each caller comes before its callees.
        own, *callees = reversed(self._callees_first({}).values())
        whole = own.clone()
        for callee in callees:
            whole.link_in(callee, preserve=True)
        return whole

    def _callees_first(self, found: dict[Any, Any]) -> dict[Any, Any]:
        for callee in self._linking_libraries:
            if isinstance(callee, _Step) and callee not in found:
                callee._callees_first(found)
            elif callee not in found:
                found[callee] = callee._get_module_for_linking()
        found[self] = super()._get_module_for_linking()
        return found

    @property
    def codegen(self) -> Any:
        """Numba asks for it to tell the machine code where its Python objects are, and there is none."""
        return SimpleNamespace(set_env=lambda name, environment: None)


@contextmanager
def shortcuts(codegen: Any, outermost: str, is_bulky: bool) -> Iterator[None]:
    """While `outermost` compiles. The caller holds Numba's lock, so no one else's function does."""
    usual = codegen.create_library

    def create_library(name: str, **options: Any) -> Any:
        if name == outermost:
            return (_Bulky if is_bulky and _CAN_OPTIMISE_FOR_SIZE else _OptimisedOnce)(codegen, name)
        # Numba writes NumPy's functions as local ones, which like steps are only ever linked in.
        return _Step(codegen, name) if name in STEP_NAMES or "<locals>" in name else usual(name, **options)

    codegen.create_library = create_library
    try:
        yield
    finally:
        codegen.create_library = usual
