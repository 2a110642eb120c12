"""Ask Java again for the answers that the tests keep frozen. Needs the `test` extra.

python scripts/refresh_frozen.py            # writes them
python scripts/refresh_frozen.py --check    # lists those that differ, and then exits with 1
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np

from mekatwin.engines import Status

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import frozen, problems, twins


def write(file: Path, answers: dict[str, Any]) -> None:
    lines = [f"{json.dumps(cell)}: {json.dumps(answer)}" for cell, answer in answers.items()]
    file.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    print(f"Wrote {len(answers)} cells to {file}.")


def count_differences(file: Path, answers: dict[str, Any]) -> int:
    stored = json.loads(file.read_text(encoding="utf-8"))
    differing = [
        cell for cell in {**stored, **answers} if _repeatable(cell, stored) != _repeatable(cell, answers)
    ]
    print(*differing, f"{len(differing)} of {len(answers)} cells differ from {file}.", sep="\n")
    return len(differing)


def _repeatable(cell: str, answers: dict[str, Any]) -> str:
    """As text, so that NaN equals NaN. ML-kNN decides a score of 0.5 by a coin without a seed."""
    answer = answers.get(cell)
    if "MLkNN" in cell and isinstance(answer, dict) and "decisions" in answer:
        is_coin = np.equal(answer["scores"], 0.5)
        answer = answer | {"decisions": np.where(is_coin, 1, answer["decisions"]).tolist()}
    return json.dumps(answer)


def javas_answer(spec: Any) -> dict[str, Any]:
    if isinstance(reply := frozen.answer(spec, "meka"), Status):
        print(f"{spec.text}: {reply}")
        return {"fails": reply.kind}
    has_own = spec.text.startswith("mulan.") and reply.decisions is not None
    decisions = {"decisions": reply.decisions.astype(int).tolist()} if has_own else {}
    return {"scores": reply.scores.tolist(), **decisions}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--check", action="store_true")
    only_check = parser.parse_args().check
    cells = [f"{problem} {name}" for problem in frozen.PROBLEMS for name in problems.TWINS]
    specs = [spec for name in twins.TEXTS for spec in frozen.specs_of(name)]
    answers = {
        frozen.FILE: {cell: frozen.score(cell, "meka").tolist() for cell in cells},
        frozen.TWINS_FILE: {spec.text: javas_answer(spec) for spec in specs},
    }
    if only_check:
        return int(sum(map(count_differences, answers, answers.values())) > 0)
    for file, its in answers.items():
        write(file, its)
    return 0


if __name__ == "__main__":
    sys.exit(main())
