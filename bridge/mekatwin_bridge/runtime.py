"""Finding a Java to run. Only `download_java` ever fetches one."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_dir

from mekatwin_bridge.errors import JavaUnavailable

OLDEST_JAVA = 17
DOWNLOADED_JAVA = "zulu-jre:21"


class Java(NamedTuple):
    home: Path
    version: str
    vendor: str

    @property
    def executable(self) -> Path:
        return self.home / "bin" / "java"


def java_variables() -> dict[str, str]:
    """The environment for a Java process. In the C locale it could not open a path with an accent."""
    ascii_only = os.environ.get("LC_ALL") in ("C", "POSIX")
    return os.environ | ({"LC_ALL": "C.UTF-8"} if ascii_only else {})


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
        raise JavaUnavailable(f"{error}. MEKATWIN_CACHE can name another cache folder.") from None


def _download_record() -> Path:
    """The file that says where, below its own folder, the downloaded Java lies."""
    return cache_folder() / "java" / "home.txt"


def find_java() -> Java:
    """The first Java that is recent enough: in JAVA_HOME, on the PATH, or downloaded into the cache."""
    places: list[Path | None] = [None]  # None is the PATH.
    if home := os.environ.get("JAVA_HOME"):
        places.insert(0, Path(home, "bin"))
    if (record := _download_record()).is_file():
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
    # These may ask for a first heap larger than the small one here.
    options = ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")
    try:
        answer = subprocess.run(
            [executable, "-XX:-UsePerfData", "-Xmx32m", "-XshowSettings:properties", "-version"],
            capture_output=True,
            env={name: value for name, value in java_variables().items() if name not in options},
            timeout=60,
        )
        found = dict(re.findall(r"^ +java\.(\w+) = (.*?)\r?$", os.fsdecode(answer.stderr), re.MULTILINE))
        return Java(Path(found["home"]), found["version"], found["vendor"])
    except (OSError, KeyError, subprocess.TimeoutExpired):
        return None


def download_java() -> None:
    """Fetch a Java runtime into the cache folder, where `find_java` looks last."""
    import cjdk

    with writing_to_cache("java") as folder:
        try:
            home = cjdk.java_home(jdk=DOWNLOADED_JAVA, cache_dir=folder)
        except cjdk.CjdkError as error:
            raise JavaUnavailable(
                f"Java could not be downloaded; install Java {OLDEST_JAVA} or later yourself. {error}"
            ) from None
        _download_record().write_text(str(home.relative_to(folder)), encoding="utf-8")
