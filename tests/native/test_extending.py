"""The page on adding a learner or a method is a program, whose own assertions compare it with Java."""

import re
import sys
from importlib import import_module
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "extending.md"


def test_the_pages_code_runs(tmp_path, monkeypatch):
    blocks = re.findall(r"^```python\n(.*?)^```", PAGE.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    (tmp_path / "extending.py").write_text("\n".join(blocks), encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    try:
        page = import_module("extending")
    finally:
        sys.modules.pop("extending", None)
    assert page.ours.shape == page.java.shape == (50, 5)
