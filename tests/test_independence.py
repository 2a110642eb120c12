"""Agreement between the two engines means something only if they share no code."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def imported_packages(source):
    """The packages that the source imports, by statement or through a string."""
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            names.append(node.module)
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("import_module", "__import__")):
            names += [argument.value for argument in node.args[:1] if isinstance(argument, ast.Constant)]
    return {name.split(".")[0] for name in names}


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        ("bridge", {"mekatwin", "mekatwin_native"}),
        ("native", {"mekatwin", "mekatwin_bridge", "mekatwin_jars", "jpype", "weka"}),
    ],
)
def test_an_engine_imports_neither_the_other_nor_the_suite(folder, forbidden):
    files = list((ROOT / folder).rglob("*.py"))
    assert files
    for file in files:
        assert not imported_packages(file.read_bytes()) & forbidden, file


def test_every_kind_of_import_is_seen():
    source = "import a.b\ndef f():\n    from c.d import e\n    importlib.import_module('g.h')"
    assert imported_packages(source) == {"a", "c", "g"}
