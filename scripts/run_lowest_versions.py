"""Run the tests with each dependency at the lowest version that pyproject.toml allows.

python scripts/run_lowest_versions.py [arguments for pytest]

Use Python 3.11, since some of those versions have no wheel for a later one. What they depend on in turn is
the newest that fits. The environment is .venv-lowest, unless MEKATWIN_VENV names another folder.
"""

import os
import re
import sys
import tomllib
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent / "pyproject.toml"


def lowest_versions(pyproject: str) -> list[str]:
    """A pin, such as "numpy==2.0", for each dependency of the package and of its tests."""
    project = tomllib.loads(pyproject)["project"]
    extras = project["optional-dependencies"]
    pins = []
    for requirement in [*project["dependencies"], *extras["dask"], *extras["test"]]:
        if requirement.startswith(f"{project['name']}["):
            continue
        bound = re.match(r"([\w.-]+)(?:\[.*\])?[>=]=([\w.]+)", requirement)
        if bound is None:
            sys.exit(f"{requirement} has no lower bound in pyproject.toml.")
        pins.append(f"{bound[1]}=={bound[2]}")
    return pins


if __name__ == "__main__":
    os.environ.setdefault("MEKATWIN_VENV", str(PROJECT.with_name(".venv-lowest")))
    from run_tests import main  # Only here, since it reads that variable.

    sys.exit(main(sys.argv[1:], lowest_versions(PROJECT.read_text(encoding="utf-8"))))
