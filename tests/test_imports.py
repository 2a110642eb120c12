"""The engines import as any module does, and only when they are asked for."""

import subprocess
import sys
from importlib import import_module

import pytest

import mekatwin


@pytest.mark.parametrize("engine", ["native", "bridge"])
def test_an_engine_is_a_module_with_all_of_its_package(engine):
    module, package = import_module(f"mekatwin.{engine}"), import_module(f"mekatwin_{engine}")
    assert getattr(mekatwin, engine) is module
    assert module.__all__ == package.__all__
    for name in package.__all__:
        assert name in dir(module)
        assert getattr(module, name) is getattr(package, name)


def test_importing_one_method_loads_no_other():
    script = "import sys; from mekatwin.native import BinaryRelevance; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "mekatwin_native.methods.meka.binary_relevance" in loaded
    assert not {"mekatwin_native.methods.mulan.homer.method", "mekatwin_bridge"} & set(loaded)
