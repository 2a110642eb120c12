"""The cache's files. Each is written in one step and carries a checksum, so reading needs no lock."""

import hashlib
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from uuid import uuid4

from filelock import FileLock
from platformdirs import user_cache_dir

SUFFIX = ".kernel"
LOCK_SECONDS = 30.0
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def kernel_folder() -> Path:
    root = os.environ.get("MEKATWIN_CACHE") or user_cache_dir("mekatwin", appauthor=False)
    return Path(root).absolute() / "kernels"


def read_checked(path: Path) -> bytes | None:
    """What `write_checked` wrote under this name, or None if that is missing or damaged."""
    with suppress(OSError):
        stored = path.read_bytes() if path.is_file() else b""
        content = stored[_CHECKSUM_BYTES:]
        if stored[:_CHECKSUM_BYTES] == _checksum(path, content):
            return content
    return None


def write_checked(path: Path, content: bytes) -> None:
    """Replace whatever is at the path. A reader sees the old file or the new one, never a part."""
    _make_folder(path.parent)
    partial = path.with_name(f"{uuid4().hex}.partial")
    try:
        partial.write_bytes(_checksum(path, content) + content)
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _checksum(path: Path, content: bytes) -> bytes:
    """It covers the name, so that one function's file cannot pass for another's."""
    return hashlib.sha256(os.fsencode(path.name) + content).digest()


def _make_folder(folder: Path) -> None:
    """Make a module's folder. A file in its place, or in that of `kernels`, is moved aside."""
    for level in folder.parent, folder:
        if level.is_file():
            level.replace(level.with_name(f"{level.name}.damaged"))
    folder.mkdir(parents=True, exist_ok=True)


@contextmanager
def lock_if_possible(path: Path) -> Iterator[None]:
    """Keep other processes from making the same file meanwhile.

    The lock only saves work. So the block runs without it if the folder cannot be written, if its file
    system has no locks, or if another process holds it for longer than `LOCK_SECONDS`.
    """
    with ExitStack() as held:
        with suppress(OSError):  # filelock's Timeout is one.
            _make_folder(path.parent)
            try_flock(path.parent)
            held.enter_context(FileLock(path.with_suffix(".lock"), timeout=LOCK_SECONDS))
        yield


def try_flock(folder: Path) -> None:
    """Raise OSError where locks do not work. filelock may take that, or an old lock file, for a holder."""
    if sys.platform != "win32":
        import fcntl

        with TemporaryFile(dir=folder) as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
