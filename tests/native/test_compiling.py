"""Kernels compile when they are needed, once, and whether or not there is a folder to keep them in."""

import ast
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import mekatwin_native

HEADER = "from mekatwin_native.compiling import kernel, step\n"
CALL = "from mekatwin_trial.caller import two; print(two())"


@pytest.fixture
def trial(tmp_path, monkeypatch):
    """Starts a process that calls a kernel, whose step lies in another package and returns `value`."""
    monkeypatch.setenv("MEKATWIN_CACHE", str(tmp_path / "cache"))
    folder = tmp_path / "mekatwin_trial"
    (folder / "far").mkdir(parents=True)
    (folder / "caller.py").write_text(
        f"{HEADER}from .far.callee import one\n@kernel\ndef two(): return 2 * one()"
    )

    def start(value=None):
        if value is not None:
            (folder / "far" / "callee.py").write_text(f"{HEADER}@step\ndef one(): return {value}")
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([sys.executable, "-B", "-c", CALL], cwd=tmp_path, **pipes)

    return start


def ending(process):
    output, messages = process.communicate()
    return output.strip(), "Compiling" in messages


def test_processes_that_meet_an_empty_cache_compile_once_and_an_edit_to_a_callee_again(trial):
    together = [trial(1), trial(), trial()]
    assert sorted(map(ending, together)) == [("2", False), ("2", False), ("2", True)]
    assert ending(trial(5)) == ("10", True)


def test_without_a_folder_to_write_to_it_compiles_in_memory(trial, tmp_path):
    (tmp_path / "cache").write_text("A file, so that not even the administrator can make a folder here.")
    output, messages = trial(1).communicate()
    assert output.strip() == "2"
    assert messages.count("MEKATWIN_CACHE") == 1
    assert "Traceback" not in messages
    assert not list(tmp_path.rglob("*.kernel"))


WATCH = """
import json, numpy as np, mekatwin
from scipy import sparse
from mekatwin.methods import METHODS
from mekatwin_native.compiling.internals.cache import CachedKernel

asked, usual = [], CachedKernel.compile
CachedKernel.compile = lambda self, types: asked.append(self.py_func.__module__) or usual(self, types)
random = np.random.RandomState(0)
X, Y = random.randint(3, size=(70, 8)) * 1.0, random.randint(2, size=(70, 7))
mekatwin.make_classifier("br").fit(X, Y).predict_proba(X)
for_br, late = list(asked), []
for rows, nominal in (X, None), (sparse.csr_array(X), {0: 3}), (np.where(X == 2, np.nan, X), None):
    for text in *METHODS, "meka.BaggingML -I 2 -- -W NaiveBayes", "meka.LC -W Logistic":
        model = mekatwin.make_classifier(text, nominal=nominal)
        model.compile_for(rows, nominal)
        asked.clear()
        for size in 2, 64:
            model.fit(rows[:size], Y[:size]).predict_proba(rows[64:])
        late += [f"{text}: {module}" for module in asked]
print(json.dumps([for_br, late]))
"""


def test_a_method_asks_for_its_own_kernels_alone_and_compile_for_asks_for_them_all():
    for_br, late = json.loads(subprocess.check_output([sys.executable, "-c", WATCH]))
    assert "mekatwin_native.learners.j48.whole.train" in for_br
    needless = (
        "blend",
        "ordered",
        "mulan",
        "chain",
        "labelsets",
        "own",
        "naive_bayes",
        "logistic",
        "gather",
        "losses",
    )
    assert not [module for module in for_br if set(module.split(".")) & set(needless)]
    assert late == []


def test_no_two_tuples_look_alike_to_numba():
    """It tells them apart by name and fields alone, and would look for a kernel anew at every call."""
    looks = Counter(
        (node.name, *(line.target.id for line in node.body if isinstance(line, ast.AnnAssign)))
        for file in Path(mekatwin_native.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.ClassDef) and "NamedTuple" in map(ast.unparse, node.bases)
    )
    assert len(looks) > 50
    assert [look for look, count in looks.items() if count > 1] == []
