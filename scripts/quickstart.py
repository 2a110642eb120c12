"""Set mekatwin up and run `mekatwin reproduce --quick`, which gets any further arguments.

python scripts/quickstart.py [--out DIR]
"""

import sys

from environment import PROGRAMS, call, install, prepare_java


def main(arguments: "list[str]") -> int:
    if {"-h", "--help"} & set(arguments):
        print(__doc__)
        return 0
    install()
    # Of an option that is given twice, the last counts.
    defaults = ["--out", "runs/quick"]
    if not prepare_java():
        print("Going on with the native engine alone.", flush=True)
        defaults += ["--engines", "native"]
    status = call("mekatwin", "reproduce", "--quick", *defaults, *arguments)
    if status == 0:
        print(f"\nFor more, run {PROGRAMS / 'mekatwin'} --help")
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
