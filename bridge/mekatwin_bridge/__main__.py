"""`python -m mekatwin_bridge` gets the bridge ready, and downloads a Java if there is none.

Each argument names an older stack, whose jars are fetched too.
"""

import sys
from collections.abc import Sequence

from mekatwin_bridge import BridgeError, JavaUnavailable, MajorityLabelset
from mekatwin_bridge.cache import cache_folder
from mekatwin_bridge.classpath import fetch
from mekatwin_bridge.command import command_classes
from mekatwin_bridge.runtime import DOWNLOADED_JAVA, OLDEST_JAVA, download_java, find_java
from mekatwin_jars.stacks import find_stack


def prepare(stacks: Sequence[str] = ()) -> None:
    jars = [jar for name in stacks for jar in find_stack(name).jars]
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
    for jar in jars:
        fetch(jar)
    java = find_java()
    command_classes(java)
    print(f"MEKA, Mulan and Weka are ready, on Java {java.version} in {java.home}")


if __name__ == "__main__":
    try:
        prepare(sys.argv[1:])
    except (BridgeError, ValueError) as error:
        sys.exit(f"Error: {error}")
