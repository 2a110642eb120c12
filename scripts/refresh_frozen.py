"""Ask Java again for the scores that the tests keep frozen. Needs the `test` extra.

python scripts/refresh_frozen.py
"""

import json
import sys
from importlib import import_module
from pathlib import Path


def main() -> None:
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    frozen, problems = import_module("support.frozen"), import_module("support.problems")
    cells = [f"{problem} {name}" for problem in frozen.PROBLEMS for name in problems.TWINS]
    lines = [f"{json.dumps(cell)}: {json.dumps(frozen.score(cell, 'meka').tolist())}" for cell in cells]
    frozen.FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    print(f"Wrote {len(cells)} cells to {frozen.FILE}.")


if __name__ == "__main__":
    main()
