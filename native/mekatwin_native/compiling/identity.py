"""All that decides a function's machine code, and so the name under which the cache keeps it."""

import hashlib
import re
import sys
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

import cloudpickle
import llvmlite
import numba
import numpy as np

from mekatwin_native.compiling.files import SUFFIX, kernel_folder

_IMPORT = re.compile(rb"^from ([\w.]+) import \(?([\w\s,]+?)\)?$", re.MULTILINE)
# Those of Numba's settings that change the code it writes.
_SETTINGS = (
    "BOUNDSCHECK",
    "DEBUG_JIT",
    "DEBUG_NRT",
    "DEBUG_NRT_STACK_LIMIT",
    "DEBUGINFO_DEFAULT",
    "ENABLE_AVX",
    "ENABLE_PROFILING",
    "EXTEND_VARIABLE_LIFETIMES",
    "FULL_TRACEBACKS",
    "LLVM_REFPRUNE_FLAGS",
    "LLVM_REFPRUNE_PASS",
    "LOOP_VECTORIZE",
    "NRT_STATS",
    "OPT",
    "SLP_VECTORIZE",
    "USING_SVML",
)


def compiler_settings() -> str:
    """The versions and Numba's settings, as they are now."""
    versions = sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__
    settings = [getattr(numba.config, name, None) or 0 for name in _SETTINGS]
    return repr((versions, getattr(sys, "abiflags", ""), settings))


def path_for(function: Any, variant: object) -> Path | None:
    """The function's file in the cache. One without a source file, as in a notebook, has none.

    The `repr` of `variant` has whatever else decides the code, such as the types of the arguments.
    """
    module = function.__module__
    if not source_of(module):
        return None
    sources = _hash_of_sources(module)
    closure = [cloudpickle.dumps(cell.cell_contents) for cell in function.__closure__ or ()]
    place = module, function.__qualname__, function.__code__.co_firstlineno
    key = repr((sources, place, closure, variant, compiler_settings()))
    name = f"{function.__name__.strip('<>')}-{hashlib.sha256(key.encode()).hexdigest()[:24]}{SUFFIX}"
    return kernel_folder() / f"{module.rpartition('.')[2]}-{sources}" / name


def hash_of_engine() -> str:
    """Of every source file of the native engine, as it is on the disk now."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


@cache
def _hash_of_sources(module: str) -> str:
    """Of all that a module's functions can call. Numba's own cache would miss an edit to a callee."""
    return hashlib.sha256(b"".join(map(source_of, sorted(_reached_from(module))))).hexdigest()[:16]


def _reached_from(module: str) -> set[str]:
    """The module, and those of its own distribution that it imports from, directly or not."""
    # `internals` is imported under a condition, which the pattern does not see.
    homes, reached, waiting = (
        (module.partition(".")[0], "mekatwin_native"),
        set(),
        [module, f"{__package__}.internals"],
    )
    while waiting:
        name = waiting.pop()
        if name in reached or name not in sys.modules or name.partition(".")[0] not in homes:
            continue
        reached.add(name)
        for source, members in _IMPORT.findall(source_of(name)):
            parent = resolve_name(source.decode(), sys.modules[name].__package__)
            waiting += [parent, *(f"{parent}.{member}" for member in re.findall(r"\w+", members.decode()))]
    return reached


@cache
def source_of(module: str) -> bytes:
    """The module's text when it was first asked for, or nothing if it has no file."""
    file = Path(getattr(sys.modules.get(module), "__file__", None) or "")
    return file.read_bytes().replace(b"\r\n", b"\n") if file.is_file() else b""
