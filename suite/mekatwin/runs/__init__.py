"""Experiments: from a description to cells, from cells to a run folder, and back to a data frame."""

from mekatwin.errors import RunStopped
from mekatwin.runs.experiment import Experiment
from mekatwin.runs.folder import Run, open_run
from mekatwin.runs.remeasure import measure_run
from mekatwin.runs.runner import run_experiment

__all__ = ["Experiment", "Run", "RunStopped", "measure_run", "open_run", "run_experiment"]
