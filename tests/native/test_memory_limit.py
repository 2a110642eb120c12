"""The limit on memory, and the steps that are refused under it."""

import subprocess
import sys

import pytest

from mekatwin_native import NotEnoughMemoryError
from mekatwin_native.core import memory
from mekatwin_native.core.memory import GB, LIMIT_VARIABLE, cgroup_limits, require_memory


@pytest.fixture(autouse=True)
def machine_of_16_gb(monkeypatch):
    monkeypatch.delenv(LIMIT_VARIABLE, raising=False)
    monkeypatch.setattr(memory, "free_memory", lambda: 16 * GB)


def test_a_refusal_gives_the_figure_the_limit_and_the_remedy():
    require_memory(16 * GB, "A table", "Use less.")
    with pytest.raises(MemoryError) as refusal:
        require_memory(17 * GB, "A table", "Use less.")
    assert str(refusal.value) == "A table needs 17.0 GB of memory, and only 16.0 GB is free. Use less."


def test_sparse_rows_made_dense_have_a_limit_that_the_user_can_raise(monkeypatch):
    with pytest.raises(NotEnoughMemoryError, match=r"made dense is 4\.0 GB \(MEKATWIN_MEMORY_GB raises"):
        require_memory(5 * GB, "A table", "Use less.", makes_dense=True)
    monkeypatch.setenv(LIMIT_VARIABLE, "5.5")
    require_memory(5 * GB, "A table", "Use less.", makes_dense=True)
    with pytest.raises(NotEnoughMemoryError, match=r"MEKATWIN_MEMORY_GB allows 5\.5 GB"):
        require_memory(6 * GB, "A table", "Use less.")


@pytest.mark.parametrize("text", ["lots", "0", "-1", "nan"])
def test_a_limit_that_is_no_size_is_named(monkeypatch, text):
    monkeypatch.setenv(LIMIT_VARIABLE, text)
    with pytest.raises(ValueError, match="MEKATWIN_MEMORY_GB must be a number of gigabytes"):
        require_memory(GB, "A table", "Use less.")


@pytest.mark.parametrize(
    ("groups", "files", "limits"),
    [
        ("0::/job/step", {"job/memory.max": "700\n", "job/step/memory.max": "max\n"}, [700]),
        ("0::/", {"memory.max": "500\n"}, [500]),
        ("5:cpu:/\n4:memory:/outside/view", {"memory/memory.limit_in_bytes": "300\n"}, [300]),
        (None, {}, []),
    ],
)
def test_the_limits_of_control_groups_are_found(tmp_path, groups, files, limits):
    texts = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (texts | ({"proc/self/cgroup": groups} if groups else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert list(cgroup_limits(tmp_path)) == limits


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems do not enforce RLIMIT_AS.")
def test_free_memory_respects_the_limit_on_address_space():
    program = (
        "import psutil; from mekatwin_native.core.memory import free_memory; own = psutil.Process();"
        "own.rlimit(psutil.RLIMIT_AS, (own.memory_info().vms + 10**8,) * 2); print(free_memory())"
    )
    assert 0.9e8 < int(subprocess.check_output([sys.executable, "-c", program])) <= 1e8
