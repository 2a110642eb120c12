"""The page on adding a learner or a method is a program, whose own assertions compare it with Java."""

import re
import sys
from importlib import import_module
from pathlib import Path

import mekatwin_native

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


def test_the_pages_excerpts_are_in_the_source():
    package = Path(mekatwin_native.__file__).parent
    source = "".join(
        (package / it).read_text(encoding="utf-8") for it in ("__init__.pyi", "learners/one_r.py")
    )
    blocks = re.findall(r"^```py\n(.*?)^```", PAGE.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    excerpts = [it for block in blocks for it in re.split(r" *\.\.\.\n", block)]
    assert excerpts
    assert [it for it in excerpts if it not in source] == []
