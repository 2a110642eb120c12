"""Compiling a step only as a part of its kernel.

Numba would optimise each step and make machine code of it, and then again in every function above it.
Only the kernel's copy ever runs, so the others are spared: they are a third of the time.
"""

from types import SimpleNamespace
from typing import Any

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

# This reaches into Numba, so a release that it was not tried with compiles in the usual way.
_NEWEST_NUMBA_TRIED = (0, 68)


class _Unfinished(JITCodeLibrary):
    """A step's code as it was written down, to be linked into its callers."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    @property
    def codegen(self) -> Any:
        """Numba asks for it to tell the machine code where its Python objects are, and there is none."""
        return SimpleNamespace(set_env=lambda name, environment: None)


class _StepCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Unfinished(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


STEP_PIPELINE = _StepCompiler if numba.version_info.short <= _NEWEST_NUMBA_TRIED else Compiler
