"""Each public class documents every parameter, and has an example that runs."""

import doctest
import inspect
import re

import pytest

import mekatwin_bridge as bridge

CLASSES = [item for name in bridge.__all__ if isinstance(item := getattr(bridge, name), type)]


@pytest.mark.parametrize("cls", CLASSES, ids=lambda cls: cls.__name__)
def test_a_class_is_documented(cls):
    text = inspect.cleandoc(cls.__doc__)
    example = doctest.DocTestParser().get_doctest(text, {}, cls.__name__, None, None)
    outcome = doctest.DocTestRunner().run(example)
    assert outcome.attempted and not outcome.failed
    if not issubclass(cls, Exception):
        entries = re.findall(r"^(\w+(?:, \w+)*)(?: : .*)?\n    ", text, re.MULTILINE)
        assert set(inspect.signature(cls).parameters) <= set(", ".join(entries).split(", "))
