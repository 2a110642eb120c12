"""Asking a Maven repository for a jar."""

from pathlib import Path

from mekatwin_bridge.errors import JavaUnavailable
from mekatwin_jars import Jar

TIMEOUT = 30
BUSY = (429, 502, 503, 504)


def download(jar: Jar, target: Path) -> None:
    """Save whatever the repository answers. jgo knows where to ask, but can sleep for minutes itself."""
    import requests
    from jgo.maven import MavenContext
    from requests.adapters import HTTPAdapter, Retry

    [repository, *_] = MavenContext(repo_cache=target.parent).remote_repos.values()
    address = "/".join([repository, *jar.group.split("."), jar.artifact, jar.version, jar.file_name])
    briefly = Retry(
        total=2,
        read=0,
        status_forcelist=BUSY,
        backoff_factor=0.5,
        respect_retry_after_header=False,
        raise_on_status=False,
    )
    try:
        with requests.Session() as session:
            session.mount(repository, HTTPAdapter(max_retries=briefly))
            answer = session.get(address, timeout=TIMEOUT)
    except requests.RequestException as error:
        raise unavailable(jar, f"the connection failed ({type(error).__name__})") from error
    if answer.status_code != requests.codes.ok:
        advice = "try again later" if answer.status_code in BUSY else "check its version and the connection"
        raise unavailable(jar, f"the repository answered with status {answer.status_code}, so {advice}")
    target.write_bytes(answer.content)


def unavailable(jar: Jar, cause: str) -> JavaUnavailable:
    return JavaUnavailable(
        f"The jar {jar.coordinates} could not be fetched: {cause}. "
        f"You can also put {jar.file_name} in a folder and name that in MEKATWIN_JARS."
    )
