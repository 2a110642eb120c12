"""Where mekatwin keeps what it downloads and derives."""

import os
from pathlib import Path
from tempfile import TemporaryFile

from platformdirs import user_cache_dir


def cache_folder() -> Path:
    """The one folder that mekatwin writes to unasked. It is safe to delete."""
    return Path(os.environ.get("MEKATWIN_CACHE") or user_cache_dir("mekatwin", appauthor=False)).absolute()


def is_writable(folder: Path) -> bool:
    """Whether a file can be made in the folder, which is created if need be."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True
