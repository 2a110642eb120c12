"""The JVM's life, with real processes and real signals."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil
import pytest
from numpy.testing import assert_array_equal

import mekatwin_bridge as bridge
from mekatwin_bridge import BinaryRelevance, JavaCrashed, JavaError, JavaTimeout, JavaUnavailable, Mulan
from mekatwin_bridge.cache import cache_folder
from mekatwin_bridge.jvm import Setup, running_jvm

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and fork")

# Six labels have 15 pairs, and RAkEL looks for a sixteenth for ever.
ENDLESS = "RAkEL(LabelPowerset, 16, 2)"
PRELUDE = f"""
import os, sys
import numpy as np
from mekatwin_bridge import *
from mekatwin_bridge.jvm import Setup, running_jvm

X, Y, endless = np.eye(6), np.eye(6), Mulan(learner={ENDLESS!r})

def jvm_pid():
    with running_jvm(Setup.checked()) as jvm:
        return jvm.request(os.getpid, time_limit=60)
"""


def jvm_process(heap=None):
    with running_jvm(Setup.checked(heap)) as jvm:
        return psutil.Process(jvm.request(os.getpid, time_limit=60))


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def wait_until_busy(process):
    before = process.cpu_times().user
    wait_until(lambda: process.cpu_times().user > before + 0.5)


@contextmanager
def script(code):
    """A running program that uses the bridge, in a process group of its own, as a terminal would have it."""
    command = [sys.executable, "-u", "-c", PRELUDE + code]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)


def test_a_hang_ends_at_the_time_limit_and_fitted_models_outlive_the_jvm(rows):
    X, Y, X_test = rows
    model, jvm = BinaryRelevance().fit(X, Y), jvm_process()
    scores = model.fit_and_score(X, Y, X_test, "fold").scores
    with pytest.raises(JavaTimeout, match=r"0\.3 s"):
        Mulan(learner=ENDLESS, time_limit=0.3).fit(X, Y)
    assert not jvm.is_running()
    assert_array_equal(model.predict_proba(X_test), scores)
    assert_array_equal(model.fit_and_score(X, Y, X_test, "fold").scores, scores)


def test_a_killed_jvm_fails_only_the_request_at_hand(rows):
    X, Y, _ = rows
    jvm = jvm_process()
    killer = threading.Thread(target=lambda: (wait_until_busy(jvm), jvm.kill()))
    killer.start()
    with pytest.raises(JavaCrashed, match="The JVM died"):
        Mulan(learner=ENDLESS).fit(X, Y)
    killer.join()

    idle = jvm_process()
    idle.kill()
    idle.wait()
    assert BinaryRelevance().fit(X, Y).score(X, Y) > 0.5


def test_a_full_heap_names_its_option_and_a_small_one_lasts_3000_cells(rows):
    X, Y, X_test = rows
    first = jvm_process()
    bridge.close()
    assert not first.is_running()

    model = BinaryRelevance(heap="24m")
    with pytest.raises(JavaError, match=r"OutOfMemoryError.*heap option"):
        model.fit_and_score(X, Y, np.zeros((400_000, 8)))

    memory, model = [], bridge.MajorityLabelset(heap="24m")
    for cell in range(3000):
        model.fit_and_score(X, Y, np.tile(X_test, (50, 1)), cell // 10)
        if cell in (999, 2999):
            memory.append(jvm_process("24m").memory_info().rss)
    # Keeping the cells' scores would take 96 MB more, and their test rows 36 MB.
    assert memory[1] - memory[0] < 25e6
    bridge.close()


def test_a_jvm_that_does_not_start_says_why():
    with pytest.raises(JavaUnavailable, match=r"does not start.*(?i:heap)"):
        BinaryRelevance(heap="1m").check()


def test_threads_take_turns(rows):
    X, Y, X_test = rows

    def scores(size):
        return bridge.MLkNN().fit_and_score(X, Y, X_test[:size], size).scores

    with ThreadPoolExecutor(4) as pool:
        for size, result in enumerate(list(pool.map(scores, range(1, 21))), 1):
            assert_array_equal(result, scores(20)[:size])


@posix
def test_ctrl_c_ends_the_jvm_at_once():
    code = """
print(jvm_pid())
try:
    endless.fit(X, Y)
except KeyboardInterrupt:
    print("interrupted")
    import signal; signal.pause()
"""
    with script(code) as process:
        jvm = psutil.Process(int(process.stdout.readline()))
        wait_until_busy(jvm)
        os.killpg(process.pid, signal.SIGINT)
        assert process.stdout.readline() == "interrupted\n"
        assert not jvm.is_running()


@posix
def test_forked_workers_get_their_own_jvm_and_keep_no_orphan_alive():
    code = """
import multiprocessing

model = BinaryRelevance().fit(X, Y)

def work(_):
    return jvm_pid(), model.predict_proba(X)

parent = jvm_pid()
pool = multiprocessing.get_context("fork").Pool(1)
[(worker, scores)] = pool.map(work, [0])
assert (scores == model.predict_proba(X)).all() and worker != parent == jvm_pid()
if os.fork() == 0:
    import signal; signal.pause()
print(parent)
endless.fit(X, Y)
"""
    with script(code) as process:
        jvm = psutil.Process(int(process.stdout.readline()))
        wait_until_busy(jvm)
        folder = Path(jvm.cwd())
        process.kill()
        wait_until(lambda: has_ended(jvm))
        assert not folder.exists()


def test_awkward_folders_and_a_french_java_change_nothing_and_stay_clean(tmp_path):
    top = tmp_path / "mes données" / "run 1"
    home, work, temporary, cache = (top / name for name in ("home", "work", "tmp", "cache"))
    for folder in (home, work, temporary):
        folder.mkdir(parents=True)
    work.chmod(0o555)
    BinaryRelevance().check()
    jars = os.environ.get("MEKATWIN_JARS") or cache_folder() / "jars"
    variables = {
        "HOME": home,
        "TMPDIR": temporary,
        "MEKATWIN_CACHE": cache,
        "MEKATWIN_JARS": shutil.copytree(jars, tmp_path / "mes données" / "jars"),
        "LC_ALL": "C",
        "JAVA_TOOL_OPTIONS": f'-Duser.language=fr -Duser.country=FR -Duser.home="{home}"',
    }
    code = """
X, Y = [[0.25], [0.5], [1.5], [2.5]], [[1, 0], [1, 0], [0, 1], [0, 1]]
assert BinaryRelevance().fit(X, Y).format_trees()[0] == "x0 <= 0.5: 1 (2.0)\\nx0 > 0.5: 0 (2.0)"
assert Meka(command="MULAN -S BR").fit(X, Y).predict(X).tolist() == Y  # Prints, and writes a file.
"""
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(
        [sys.executable, "-c", PRELUDE + code], cwd=work, env=environment, capture_output=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    for folder in (home, work, temporary, cache / "bridge" / "jvms"):
        assert list(folder.iterdir()) == []
