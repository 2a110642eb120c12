"""Where mekatwin keeps what it downloads and derives."""

import os
from pathlib import Path

from platformdirs import user_cache_dir


def cache_folder() -> Path:
    """The one folder that mekatwin writes to unasked. It is safe to delete."""
    return Path(os.environ.get("MEKATWIN_CACHE") or user_cache_dir("mekatwin", appauthor=False)).absolute()
