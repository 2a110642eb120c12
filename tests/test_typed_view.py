"""What a user's editor and type checker see, although the names load lazily."""

import os
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MODULES = ("mekatwin", "mekatwin.native", "mekatwin.bridge")
PUBLIC = [f"{module}.{name}" for module in MODULES for name in import_module(module).__all__]

# Each line of a user's script, with a part of what mypy must say about it.
SCRIPT = {
    "import mekatwin": "",
    "from mekatwin.bridge import MLkNN": "",
    "from mekatwin.native import ClassifierChain": "",
    "data = mekatwin.load_dataset('yeast')": "",
    "reveal_type(data.nominal)": "dict[int, int]",
    "reveal_type(mekatwin.log_loss(data.Y, data.Y))": '"float"',
    "reveal_type(MLkNN(k=3).fit(data.X, data.Y))": '.MLkNN"',
    "reveal_type(ClassifierChain(seed=1).fit(data.X, data.Y))": '.ClassifierChain"',
    "mekatwin.load_data('yeast')": "error: Module has no attribute",
    "mekatwin.native.Chain()": "error: Module has no attribute",
    "mekatwin.open_run()": "error: Missing positional argument",
    "MLkNN(neighbours=3)": 'error: Unexpected keyword argument "neighbours"',
    "ClassifierChain(seed='one')": 'error: Argument "seed"',
}


@pytest.fixture(scope="module")
def said(tmp_path_factory):
    """What mypy says about each line. It reads no other package, which would take five times as long."""
    lines = [*SCRIPT, *(f"reveal_type({name})" for name in PUBLIC)]
    folder = tmp_path_factory.mktemp("user")
    (folder / "script.py").write_text("\n".join(lines))
    options = "--no-site-packages --ignore-missing-imports --follow-imports=silent --no-implicit-reexport"
    sources = os.pathsep.join(str(ROOT / part) for part in ("bridge", "jars", "native", "suite"))
    done = subprocess.run(
        [
            sys.executable,
            "-m",
            "mypy",
            *options.split(),
            "--config-file=",
            f"--cache-dir={os.devnull}",
            "script.py",
        ],
        cwd=folder,
        env=os.environ | {"MYPYPATH": sources},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1, done.stdout + done.stderr
    messages = dict.fromkeys(lines, "")
    for number, message in re.findall(r"^script\.py:(\d+): (.*)", done.stdout, re.MULTILINE):
        messages[lines[int(number) - 1]] += message.replace("builtins.", "")
    return messages


def test_mypy_sees_the_types_and_catches_the_mistakes(said):
    for line, expected in SCRIPT.items():
        assert expected in said[line] and ("error:" in said[line]) == ("error:" in expected), line


def test_no_public_name_is_missing_from_the_typed_view(said):
    revealed = {name: said[f"reveal_type({name})"] for name in PUBLIC}
    assert {name: text for name, text in revealed.items() if "error:" in text or 'is "Any"' in text} == {}
    assert all("Revealed type" in text for text in revealed.values())
