"""Set mekatwin up and run its tests, in two processes. Further arguments go to pytest.

python scripts/run_tests.py [tests/bridge -k timeout]
python scripts/run_tests.py --quick    # a sample of every part, in under a minute once the code is compiled
"""

import sys
from collections.abc import Sequence

from environment import ROOT, call, install, prepare_java

# Each twin against Java's frozen scores, and the quickest tests of the other parts.
QUICK = {
    "": "columns docs independence layout sparse_input terminal",
    "data": "arff header libsvm number_lists pairs tables",
    "measures": "definitions frames names scorers weights",
    "meka_command": "command",
    "native": "chains expressions frozen j48 labelsets meta_methods states thresholders twins views",
    "parity": "verdicts",
    "report": "rank_tests statistics summary",
    "runs": "cautions identity mistakes other_splits splits thresholds tuning",
}


def quick_tests() -> "list[str]":
    paths = ((ROOT / "tests" / folder, names.split()) for folder, names in QUICK.items())
    return [str(folder / f"test_{name}.py") for folder, names in paths for name in names]


def main(arguments: "list[str]", pins: "Sequence[str]" = ()) -> int:
    install(["test"], pins)
    if not prepare_java():
        sys.exit("The tests compare with the Java originals, and cannot run without them.")
    if "--quick" in arguments:
        others = [it for it in arguments if it != "--quick"]
        return call("python", "-m", "pytest", "-n", "2", *quick_tests(), *others, cwd=ROOT)
    # Compiled here once, or each test process would compile the same functions.
    status = call("python", "-c", "import mekatwin_native as m; m.compile_kernels(missing_values=True)")
    return status or call("python", "-m", "pytest", "-n", "2", *arguments, cwd=ROOT)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
