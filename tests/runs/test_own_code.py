"""Cells of two versions of a user's code are never mixed."""

import sys
from dataclasses import dataclass, replace
from functools import partial
from threading import Lock

import numpy as np
import pytest
from scipy.stats import loguniform
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV, KFold, RandomizedSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from mekatwin import Experiment, InputError, RunStopped, native, open_run, run_experiment
from mekatwin.methods import parse_method
from mekatwin.runs.planning.plan import make_plan
from mekatwin.runs.runner import execute
from runs.specimens import Nearest, edited_manifest, toy_dataset

MODEL = '''
import numpy as np

class Model:
    """Scores everything alike."""

    def fit(self, X, Y):
        self.n_labels = Y.shape[1]
        return self

    def predict_proba(self, X):
        from .levels import LEVEL
        return np.full((len(X), self.n_labels), LEVEL)
'''
SMALL = Experiment(data=toy_dataset(), methods=["mine.model.Model", "br"], sizes=[4], repeats=1, max_folds=1)


@pytest.fixture
def edit(tmp_path, monkeypatch):
    """Write a module of the package `mine`, as before a new command."""

    def forget():
        for name in [it for it in sys.modules if it.partition(".")[0] == "mine"]:
            del sys.modules[name]

    def write(module, text):
        (tmp_path / "mine" / f"{module}.py").write_text(text)
        forget()

    (tmp_path / "mine").mkdir()
    for module, text in {"__init__": "", "model": MODEL, "levels": "LEVEL = 0.25", "other": ""}.items():
        write(module, text)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield write
    forget()


def test_an_edit_has_that_method_computed_again_and_undoing_it_costs_nothing(edit, tmp_path, computed):
    first = run_experiment(SMALL, tmp_path / "out")
    edit("model", MODEL.replace("Scores everything alike.", "Constant.") + "\n# A comment.\n")
    edit("other", "UNUSED = 1")
    assert run_experiment(SMALL, tmp_path / "out").equals(first)
    edit("levels", "LEVEL = 0.5")
    with pytest.warns(UserWarning, match="of Model, were computed by other code"):
        second = run_experiment(SMALL, tmp_path / "out")
    assert second.log_loss[0] == pytest.approx(np.log(2))
    edit("levels", "LEVEL = 0.25")
    with pytest.warns(UserWarning, match="other code"):
        assert run_experiment(SMALL, tmp_path / "out").equals(first)
    assert [cell.method for cell in computed] == ["Model", "br", "prior", "Model"]


def test_adding_a_dataset_after_an_edit_leaves_no_cell_of_the_old_code(edit, tmp_path, computed):
    run_experiment(SMALL, tmp_path / "out")
    edit("levels", "LEVEL = 0.5")
    with pytest.warns(UserWarning, match="other code"):
        run_experiment(replace(SMALL, data=toy_dataset("more", seed=1)), tmp_path / "out", add=True)
    assert open_run(tmp_path / "out").results.query("method == 'Model'").dataset.tolist() == ["more"]


def test_a_folder_without_a_digest_goes_on_and_says_so_once(edit, tmp_path, computed, recwarn):
    run_experiment(SMALL, tmp_path / "out")
    with edited_manifest(tmp_path / "out") as manifest:
        del manifest["code"]
    for _ in range(2):
        run_experiment(SMALL, tmp_path / "out")
    assert len(computed) == 3
    assert sum("does not say which code" in str(it.message) for it in recwarn) == 1


def test_a_worker_refuses_code_that_was_edited_during_the_run(edit, tmp_path):
    plan = make_plan(replace(SMALL, methods=SMALL.methods[:1], control=False))
    assert plan.methods["Model"].code
    edit("levels", "LEVEL = 0.5")
    with pytest.raises(RunStopped, match="other code for Model"):
        execute(plan, tmp_path / "out", jobs=1)


def test_a_constant_that_a_script_changes_is_not_lost_on_the_way_to_a_worker(edit, tmp_path, monkeypatch):
    only = replace(SMALL, methods=SMALL.methods[:1], control=False)
    before = make_plan(only).methods["Model"].code.digest
    monkeypatch.setattr("mine.levels.LEVEL", 0.5)
    assert make_plan(only).methods["Model"].code.digest != before
    with pytest.raises(RunStopped, match=r"mine\.levels\.LEVEL was changed after its import"):
        run_experiment(only, jobs=1)


def test_a_module_that_is_imported_by_its_name_counts_and_a_counter_does_not(edit):
    def digest():
        return parse_method("mine.model.Model").code.digest

    counting = "calls = 0\ndef count():\n    global calls\n    calls += 1\n    __import__('mine.other')\n"
    edit("model", MODEL + counting)
    before = digest()
    sys.modules["mine.model"].count()
    assert digest() == before
    edit("other", "USED = 1")
    assert digest() != before


def test_what_cannot_reach_a_worker_is_refused_by_name():
    class Locked(Nearest):
        lock = Lock()

    with pytest.raises(InputError, match="Locked cannot be sent to a worker"):
        make_plan(replace(SMALL, methods=[Locked()]))


def in_a_notebook(text):
    """As a notebook or a script defines it: without a file to import it from."""
    exec(text, names := {"__name__": "__main__"})
    return parse_method(names["Model"]()).code.digest


SCRIPT = """
import numpy as np
WEIGHTS, unused = {"level": np.array([0.25])}, 1
def level(scale=1):
    return WEIGHTS["level"] * scale
level.shift = 0
class Base:
    offset = 0
    def fit(self, X, Y):
        return self
class Model(Base):
    def predict_proba(self, X):
        return [level() + self.offset for _ in X]
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("0.25", "0.5"),
        ("scale=1", "scale=2"),
        ("offset = 0", "offset = 1"),
        ("() +", "() -"),
        ("shift = 0", "shift = 1"),
    ],
)
def test_an_edit_to_anything_that_a_script_s_class_uses_is_seen(old, new):
    assert in_a_notebook(SCRIPT.replace(old, new)) != in_a_notebook(SCRIPT)


@dataclass(slots=True)
class Slotted:
    k: int
    fit = predict = print


def test_the_rest_of_a_script_may_change():
    assert in_a_notebook("\n\n" + SCRIPT.replace("}, 1", "}, 2") + "repeats = 3") == in_a_notebook(SCRIPT)


@pytest.mark.parametrize(
    "make",
    [
        lambda k: make_pipeline(FunctionTransformer(lambda X: X * k), LogisticRegression()),
        lambda k: native.ClassifierChain(
            make_pipeline(FunctionTransformer(partial(lambda X, k: X**k, k=k)), native.J48())
        ),
        lambda k: GridSearchCV(LogisticRegression(), {}, scoring=make_scorer(lambda y, p: k)),
        lambda k: RandomizedSearchCV(LogisticRegression(), {"C": loguniform(1, k)}),
        lambda k: LogisticRegression(random_state=np.random.RandomState(k)),
        Slotted,
    ],
)
def test_a_parameter_that_has_no_telling_name_is_known_by_its_content(make):
    first, again, other = (parse_method(make(k)).code.digest for k in (2, 2, 3))
    assert first == again != other


def test_the_libraries_own_estimators_need_no_digest():
    search = GridSearchCV(make_pipeline(FunctionTransformer(np.log1p), native.MLkNN()), {}, cv=KFold(2))
    for method in "ecc", "meka.BR", "cc(estimator=sklearn.svm.SVC())", "SVC()", search:
        assert parse_method(method).code is None
