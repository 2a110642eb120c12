"""Finding a Java to run. Only `download_java` ever fetches one."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_dir

from mekatwin_bridge.errors import JavaUnavailable

OLDEST_JAVA = 17
DOWNLOADED_JAVA = "zulu-jre:21"
# Or Java writes in the system's code page. The first name is Java 17's, and the second that of later ones.
UTF8_MESSAGES = ("-Dsun.stderr.encoding=UTF-8", "-Dstderr.encoding=UTF-8")
_OPTION_VARIABLES = ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")


class Java(NamedTuple):
    home: Path
    version: str
    vendor: str

    @property
    def executable(self) -> Path:
        return self.home / "bin" / ("java.exe" if sys.platform == "win32" else "java")


def java_variables() -> dict[str, str]:
    """The environment for a Java process, without the user's options, which may clash with its own."""
    variables = {name: value for name, value in os.environ.items() if name not in _OPTION_VARIABLES}
    if variables.get("LC_ALL") in ("C", "POSIX"):  # Java could not open a path with an accent.
        variables["LC_ALL"] = "C.UTF-8"
    return variables


def cache_folder() -> Path:
    """The bridge's corner of mekatwin's cache folder."""
    root = os.environ.get("MEKATWIN_CACHE") or user_cache_dir("mekatwin", appauthor=False)
    return Path(root).absolute() / "bridge"


@contextmanager
def writing_to_cache(name: str) -> Iterator[Path]:
    """A folder of the cache, for a block in which a failure to write names its remedy."""
    folder = cache_folder() / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield folder
    except OSError as error:
        raise JavaUnavailable(
            f"Cannot write to {folder}: {error.strerror or error}. Name another folder in MEKATWIN_CACHE."
        ) from None


def _download_record() -> Path:
    """The file that says where, below its own folder, the downloaded Java lies."""
    return cache_folder() / "java" / "home.txt"


def find_java() -> Java:
    """The first Java that is recent enough: in JAVA_HOME, on the PATH, or downloaded into the cache."""
    places: list[Path | None] = [None]  # None is the PATH.
    if home := os.environ.get("JAVA_HOME"):
        places.insert(0, Path(home, "bin"))
    record = _download_record()
    with suppress(OSError):
        places.append(record.parent / record.read_text(encoding="utf-8") / "bin")
    cause = "No Java was found"
    for place in places:
        if (executable := shutil.which("java", path=place)) is None:
            continue
        if (java := _identify(executable)) is None:
            cause = f"{executable} does not run"
        elif int(re.split(r"\D", java.version)[0]) < OLDEST_JAVA:
            cause = f"{executable} is Java {java.version}"
        else:
            return java
    raise JavaUnavailable(
        f"{cause}. The meka engine needs Java {OLDEST_JAVA} or later: install one or set JAVA_HOME."
    )


@cache
def _identify(executable: str) -> Java | None:
    """Ask Java where it lives: the file on the PATH may be a link, a shim or a stub."""
    try:
        answer = subprocess.run(
            [
                executable,
                "-XX:-UsePerfData",
                "-Xmx32m",
                *UTF8_MESSAGES,
                "-XshowSettings:properties",
                "-version",
            ],
            capture_output=True,
            env=java_variables(),
            encoding="utf-8",
            errors="surrogateescape",
            timeout=60,
        )
        found = dict(re.findall(r"^ +java\.(\w+) = (.*)$", answer.stderr, re.MULTILINE))
        return Java(Path(found["home"]), found["version"], found["vendor"])
    except (OSError, KeyError, subprocess.TimeoutExpired):
        return None


def download_java() -> None:
    """Fetch a Java runtime into the cache folder, where `find_java` looks last."""
    import cjdk

    with writing_to_cache("java") as folder:
        try:
            # No index is reused, since a login page would be kept in its place.
            home = cjdk.java_home(jdk=DOWNLOADED_JAVA, cache_dir=folder, index_ttl=0)
        except (cjdk.CjdkError, ValueError) as error:
            raise JavaUnavailable(
                f"Java could not be downloaded; install Java {OLDEST_JAVA} or later yourself. "
                + " ".join(str(error).split())
            ) from None
        _download_record().write_text(str(home.relative_to(folder)), encoding="utf-8")
