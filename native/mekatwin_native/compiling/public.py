"""Compiling through Numba's public interfaces alone, for a release that `internals/` was not tried with.

Numba's own cache would run a damaged file, and old code after an edit to a callee. So it gets only a
temporary folder of this process. Between processes, that folder's files are kept in one file of our cache,
which has a checksum and is named by a hash of the sources.
"""

import functools
import os
import pickle
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from threading import Lock
from typing import Any

import numba
from numba.extending import overload, register_jitable

from mekatwin_native.compiling.files import read_checked, write_checked
from mekatwin_native.compiling.identity import compiler_settings, hash_of_engine, path_for
from mekatwin_native.compiling.messages import compilation_error, say_compiling, say_not_kept, say_once
from mekatwin_native.faults import CompilationError

# Read now, or after an upgrade during a run the old code would be filed under the new text.
_ENGINE = hash_of_engine()
_SETTINGS = compiler_settings()
_CACHE_DIR_LOCK = Lock()


def compiled(function: Any, options: Any, *, is_bulky: bool) -> Any:
    # A forked process must not write to its parent's folder.
    of_process = functools.cache(lambda process: _Compiled(function, options))

    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        return of_process(os.getpid())(*arguments, **keywords)

    # Compiled callers get the function itself.
    overload(call, jit_options=options, strict=False)(lambda *arguments, **keywords: function)
    vars(call)["py_func"] = function  # As on Numba's own functions.
    return call


def register_step(function: Any, options: dict[str, Any], *, counts_references: bool) -> None:
    """No public option turns off the counting of references, which costs only time."""
    register_jitable(**options)(function)


def check_bounds(context: Any, builder: Any, size: Any, indices: Iterable[Any]) -> None:
    """No public interface emits a check of bounds, so NUMBA_BOUNDSCHECK does not cover `lanes.py` here."""


class _Compiled:
    """A function that Numba compiles and caches, for all the types of arguments that it is called with."""

    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        if vars(numba.config).get("DISABLE_JIT"):  # As Python, integers would overflow differently.
            raise CompilationError(f"With Numba {numba.__version__}, mekatwin needs NUMBA_DISABLE_JIT unset.")
        self._function, self._lock, self._n_running, self._n_signatures = function, Lock(), 0, 0
        self._dispatcher: Any = numba.njit(**options)(function)
        self._folder: Path | None = None
        # One file serves all types of arguments, and any module of the engine may define such a type.
        self._path = path_for(function, _ENGINE)
        self._files: dict[str, bytes] = {}
        if self._path:
            try:
                self._load(self._path, options)
            except OSError as error:
                _say_compiled_again(f"a temporary folder cannot be written ({error.strerror})")
        if not self._files:
            say_compiling()

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        with self._lock:
            self._n_running += 1
        try:
            return self._dispatcher(*arguments, **keywords)
        except numba.NumbaError as error:
            raise compilation_error(self._function, error) from error
        finally:
            with self._lock:
                self._n_running -= 1
                # While another thread is in a call, Numba may be halfway through writing its files.
                if not self._n_running and self._n_signatures < len(self._dispatcher.signatures):
                    self._n_signatures = len(self._dispatcher.signatures)
                    self._save()

    def _load(self, path: Path, options: dict[str, Any]) -> None:
        root, settings = Path(mkdtemp(dir=_temporary_folder(os.getpid()).name)), vars(numba.config)
        with _CACHE_DIR_LOCK:
            usual, settings["CACHE_DIR"] = settings.get("CACHE_DIR"), str(root)
            try:
                caching = numba.njit(cache=True, **options)(self._function)
            except RuntimeError:  # Numba has found no folder that it accepts.
                caching = None
            finally:
                settings["CACHE_DIR"] = usual
        # Numba makes its folder at once. If that is not in ours, its files would be unchecked.
        folder = next(root.iterdir(), None)
        if not (caching and folder):
            return _say_compiled_again(
                f"Numba {numba.__version__} does not cache in the folder that it is given"
            )
        files = pickle.loads(content) if (content := read_checked(path)) else {}
        for name, code in files.items():
            (folder / name).write_bytes(code)
        self._dispatcher, self._folder, self._files = caching, folder, files

    def _save(self) -> None:
        # Numba reuses the steps that it has compiled, so after a change of settings the code is a mixture.
        if not (self._path and self._folder and compiler_settings() == _SETTINGS):
            return
        try:
            files = {file.name: file.read_bytes() for file in self._folder.iterdir()}
            if files != self._files:
                write_checked(self._path, pickle.dumps(files))
                self._files = files
        except OSError as error:
            say_not_kept(error)


@functools.cache
def _temporary_folder(process: int) -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="mekatwin-compiled-", ignore_cleanup_errors=True)


def _say_compiled_again(cause: str) -> None:
    say_once(f"Every process will compile mekatwin's functions again, since {cause}.")
