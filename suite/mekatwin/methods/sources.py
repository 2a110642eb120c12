"""The source of a user's modules and of those that they import, read without running any of it."""

import ast
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from hashlib import sha256
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path

# A run records their versions. Another version does not make a cell wrong.
_LIBRARIES = {"mekatwin", "mekatwin_bridge", "mekatwin_native", "sklearn"}
_LIBRARIES |= {"joblib", "numba", "numpy", "pandas", "scipy", *sys.stdlib_module_names}
_HAVE_DOCSTRINGS = ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef


def is_library(module: str | None) -> bool:
    return module is None or module.partition(".")[0] in _LIBRARIES


def is_installed(module: str) -> bool:
    """Whether a package manager put it there. An editable install leaves the files with the user."""
    spec = _find(module.partition(".")[0])
    places = [spec.origin, *(spec.submodule_search_locations or ())] if spec else []
    return any(place and {"site-packages", "dist-packages"} & set(Path(place).parts) for place in places)


def source_digest(modules: Collection[str]) -> str:
    """Of these modules and all that they import from their own packages or from the user's other files.

    Comments, docstrings and layout do not count.
    """
    packages = {name.partition(".")[0] for name in modules}
    texts: dict[str, bytes] = {}
    waiting, seen = list(modules), set()
    while waiting:
        if (name := waiting.pop()) in seen or is_library(name) or name == "__main__":
            continue
        seen.add(name)
        spec = _find(name) if name.partition(".")[0] in packages or not is_installed(name) else None
        if spec is None or not spec.origin or not Path(spec.origin).is_file():
            continue
        texts[name] = Path(spec.origin).read_bytes()
        waiting += filter(None, [name.rpartition(".")[0]])
        with suppress(SyntaxError, ValueError):  # A compiled module counts by its bytes.
            tree = _without_docstrings(ast.parse(texts[name]))
            texts[name] = ast.unparse(tree).encode()
            waiting += _imports(tree, spec.parent or "")
    return sha256(repr(sorted(texts.items())).encode()).hexdigest()


def _find(name: str) -> ModuleSpec | None:
    """As `find_spec`, which would import the module's parents."""
    parent, _, _ = name.rpartition(".")
    with suppress(ImportError, KeyError, ValueError):
        if not parent:
            return find_spec(name)
        if (outer := _find(parent)) and outer.submodule_search_locations:
            return PathFinder.find_spec(name, outer.submodule_search_locations)
    return None


def _without_docstrings(tree: ast.Module) -> ast.Module:
    for node in ast.walk(tree):
        if isinstance(node, _HAVE_DOCSTRINGS) and ast.get_docstring(node) is not None:
            del node.body[0]
    return tree


def _imports(tree: ast.Module, package: str) -> Iterator[str]:
    """Every name that may be a module, also of an import inside a function."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            with suppress(ImportError):
                yield (source := resolve_name("." * node.level + (node.module or ""), package))
                yield from (f"{source}.{alias.name}" for alias in node.names)
