"""What users are told about compiling."""

import logging
from functools import cache
from typing import Any

from mekatwin_native.compiling.files import kernel_folder
from mekatwin_native.faults import CompilationError


def say_compiling() -> None:
    say_once("Compiling the functions that this needs. That is done once, and later runs load them.")


def say_not_kept(error: OSError) -> None:
    say_once(
        f"The compiled functions cannot be kept in {kernel_folder()}: {error.strerror}. "
        "Every process will compile them again, unless MEKATWIN_CACHE names a folder to write to."
    )


@cache
def say_once(message: str) -> None:
    logging.getLogger("mekatwin").warning(message)


def compilation_error(function: Any, error: Exception) -> CompilationError:
    cause = f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"
    return CompilationError(f"Numba could not compile {function.__module__}.{function.__name__}. {cause}")
