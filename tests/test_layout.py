"""No modules import each other in a circle, and the suite knows the engines only by their public names."""

import ast
from graphlib import CycleError, TopologicalSorter
from importlib import import_module
from itertools import accumulate
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
ENGINES = ("mekatwin_native", "mekatwin_bridge")


def modules_in(folder):
    paths = {path.relative_to(ROOT / folder).with_suffix(""): path for path in (ROOT / folder).rglob("*.py")}
    return {".".join(name.parts).removesuffix(".__init__"): path for name, path in paths.items()}


def imported_names(source):
    """The dotted path of each module or member that it imports, also inside a function."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def modules_run_by(name, importer):
    """An import also runs the `__init__` of each package on its way that the importer is not inside."""
    *packages, last = accumulate(name.split("."), "{}.{}".format)
    return {last, *(it for it in packages if not f"{importer}.".startswith(f"{it}."))}


def circle_in(sources):
    graph = {module: set() for module in sources}
    for module, source in sources.items():
        for name in imported_names(source):
            graph[module] |= modules_run_by(name if name in sources else name.rpartition(".")[0], module)
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1]
    return None


@pytest.mark.parametrize("folder", ["suite", "native", "bridge"])
def test_no_imports_form_a_circle(folder):
    assert circle_in({name: path.read_bytes() for name, path in modules_in(folder).items()}) is None


def test_a_circle_through_a_function_is_seen():
    assert circle_in({"p.a": "from p import b", "p.b": "def f():\n    from p.a import g"})


def test_a_circle_through_a_package_s_init_is_seen():
    assert circle_in({"p.a": "from p.q.b import f", "p.q": "from p.a import g", "p.q.b": ""})


def test_the_native_core_imports_nothing_above_it():
    core = [path for name, path in modules_in("native").items() if name.startswith("mekatwin_native.core")]
    used = {name for path in core for name in imported_names(path.read_bytes())}
    layers = {
        name.removeprefix("mekatwin_native.").partition(".")[0] for name in used if name.startswith(ENGINES)
    }
    assert "core" in layers
    assert layers <= {"core", "compiling", "java", "weka", "errors", "faults"}


def test_the_suite_imports_only_what_the_engines_declare():
    public = {*ENGINES}
    for module in (*ENGINES, *(f"{engine}.services" for engine in ENGINES)):
        names = [*import_module(module).__all__, "*", "__all__", "__dir__", "__getattr__"]
        public |= {f"{module}.{name}" for name in names}
    used = {name for path in modules_in("suite").values() for name in imported_names(path.read_bytes())}
    of_engines = {name for name in used if name.startswith(ENGINES)}
    assert of_engines
    assert of_engines <= public


@pytest.mark.parametrize("engine", ENGINES)
def test_each_declared_service_exists(engine):
    services = import_module(f"{engine}.services")
    assert all(getattr(services, name) is not None for name in services.__all__)
