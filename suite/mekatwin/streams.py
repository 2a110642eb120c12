"""Standard output and standard error, which need not be able to encode a user's names."""

import sys
from io import TextIOWrapper


def escape_unencodable() -> None:
    """Print a character that the stream's encoding lacks as an escape, which means the same to Python."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
