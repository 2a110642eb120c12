"""The examples in the docstrings of the suite's public names really run."""

import doctest

import pytest

import mekatwin

NAMES = (
    *("Experiment", "InputError", "Run", "RunStopped", "assert_parity", "get_scorer", "log_loss"),
    *("make_classifier", "measure", "ranking_loss", "run_experiment"),
)


@pytest.mark.parametrize("name", NAMES)
def test_an_example_runs_as_printed(name, computed):
    example = doctest.DocTestParser().get_doctest(getattr(mekatwin, name).__doc__, {}, name, None, None)
    outcome = doctest.DocTestRunner().run(example)
    assert outcome.attempted and not outcome.failed
