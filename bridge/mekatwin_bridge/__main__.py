"""`python -m mekatwin_bridge` gets the bridge ready, and downloads a Java if there is none."""

import sys

from mekatwin_bridge import BridgeError, JavaUnavailable, MajorityLabelset
from mekatwin_bridge.runtime import DOWNLOADED_JAVA, OLDEST_JAVA, cache_folder, download_java, find_java


def prepare() -> None:
    try:
        find_java()
    except JavaUnavailable:
        print(
            f"There is no Java {OLDEST_JAVA} or later here. "
            f"Downloading one ({DOWNLOADED_JAVA}), once, into {cache_folder() / 'java'}",
            flush=True,
        )
        download_java()
    MajorityLabelset().check()  # Fetches the jars, compiles the bridge's classes and starts the JVM.
    java = find_java()
    print(f"MEKA, Mulan and Weka are ready, on Java {java.version} in {java.home}")


if __name__ == "__main__":
    try:
        prepare()
    except BridgeError as error:
        sys.exit(f"Error: {error}")
