"""The API reference's docstrings are complete and their examples run, and the manual's files fit together."""

import doctest
import inspect
import re
from pathlib import Path

import pytest

import mekatwin
from runs.test_docstrings import NAMES as RUNS_NAMES

ROOT = Path(__file__).parents[1]
PAGES = sorted((ROOT / "docs").rglob("*.md"))
PUBLIC = {
    f"{module.__name__}.{name}": item
    for module in (mekatwin, mekatwin.native, mekatwin.bridge)
    for name in module.__all__
    if not inspect.ismodule(item := getattr(module, name))
}
CLASSES = [path for path, item in PUBLIC.items() if inspect.isclass(item)]
WITH_SIGNATURE = [path for path, item in PUBLIC.items() if BaseException not in getattr(item, "__mro__", ())]
# The examples that need Java or workers run beside those: in bridge/ and runs/test_docstrings.py.
RUN_ELSEWHERE = {f"mekatwin.{name}" for name in RUNS_NAMES} | {it for it in CLASSES if ".bridge." in it}
WITH_EXAMPLES = [path for path, item in PUBLIC.items() if ">>>" in item.__doc__ and path not in RUN_ELSEWHERE]


def sections(item):
    """Each numpydoc section's text, by its title. A docstring that is only inherited does not count."""
    _, *parts = re.split(r"^(\w+)\n-{3,}\n", inspect.cleandoc(item.__doc__), flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


@pytest.mark.parametrize("path", WITH_SIGNATURE)
def test_a_docstring_names_exactly_the_parameters(path):
    item = PUBLIC[path]
    found = sections(item)
    is_record = inspect.isclass(item) and not hasattr(item, "fit") and "Parameters" not in found
    entries = re.findall(
        r"^\S[^:\n]*", found.get("Attributes" if is_record else "Parameters", ""), re.MULTILINE
    )
    named = [name.strip(" *") for entry in entries for name in entry.split(",")]
    # A record's properties may stand among its attributes.
    named = [name for name in named if not (is_record and isinstance(getattr(item, name, None), property))]
    assert sorted(named) == sorted(inspect.signature(item).parameters)


@pytest.mark.parametrize("path", CLASSES)
def test_a_class_has_an_example(path):
    assert ">>>" in sections(PUBLIC[path]).get("Examples", "")


@pytest.mark.parametrize("path", WITH_EXAMPLES)
def test_an_example_runs_as_printed(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(PUBLIC[path].__doc__, {}, path, None, None)
    outcome = doctest.DocTestRunner().run(example)
    assert outcome.attempted and not outcome.failed


@pytest.mark.parametrize("table", [page.name for page in PAGES if page.parent.name == "tables"])
def test_one_page_includes_a_measured_table_and_links_to_it(table):
    """GitHub shows no included file, so its readers need the link."""
    texts = [page.read_text("utf-8") for page in PAGES]
    (text,) = [it for it in texts if f'--8<-- "{table}"' in it]
    assert f"tables/{table})" in text


@pytest.mark.parametrize("name", ["README.md", "CHANGELOG.md"])
def test_links_into_the_manual_lead_to_a_heading(name):
    """MkDocs checks the links of the manual's own pages, but does not see these two."""
    links = re.findall(r"\]\((docs/[^)#]+)#?([^)]*)\)", (ROOT / name).read_text("utf-8"))
    assert links
    for path, anchor in links:
        headings = re.findall(r"^#+ (.+)", (ROOT / path).read_text("utf-8"), re.MULTILINE)
        anchors = {re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings}
        assert not anchor or anchor in anchors, f"{path}#{anchor}"
