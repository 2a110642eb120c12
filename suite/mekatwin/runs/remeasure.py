"""Measuring a run again from its kept scores, without training and without the data."""

import zlib
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from mekatwin.errors import InputError
from mekatwin.measures.predictions import Threshold
from mekatwin.runs.cells import Measuring
from mekatwin.runs.experiment import listed, measure_names, read_threshold
from mekatwin.runs.folder import claim, export, open_run, splitter_of, unpack_scores
from mekatwin.runs.store import open_store


def measure_run(
    folder: str | PathLike[str], measures: Sequence[str] = "all", threshold: Threshold | None = None
) -> pd.DataFrame:
    """Add measures to a run that kept its scores, or change its threshold. Returns its results."""
    folder = open_run(folder).folder
    with claim(folder):
        _remeasure(folder, measures, threshold)
        return export(folder).results


def _remeasure(folder: Path, measures: Sequence[str], threshold: Threshold | None) -> None:
    # One transaction, so that an interruption cannot leave cells measured by two thresholds.
    with open_store(folder) as store, store.transaction():
        manifest, answered = store.manifest(), store.answered()
        assert manifest is not None
        if lacking := sum(not kept for kept in answered.values()):
            raise InputError(
                f"{lacking:,} of the {len(answered):,} measured cells in {folder} kept no scores. "
                "Run the experiment again with --keep-scores."
            )
        settings = manifest["experiment"]
        settings["measures"] = measure_names([*settings["measures"], *listed(measures)])
        if threshold is not None:
            settings["threshold"] = read_threshold(threshold)
        measuring = Measuring(settings["measures"], settings["threshold"])
        for dataset, about in manifest["datasets"].items():
            n_labels, splitter = about["description"]["labels"], splitter_of(manifest, dataset)
            Y = np.frombuffer(zlib.decompress(store.labels(dataset)), np.int8).reshape(-1, n_labels)
            for cell in (cell for cell in answered if cell.dataset == dataset):
                kept, ranks_only = store.scores(cell)
                assert kept is not None
                train, test = splitter.rows(cell.fold, cell.repeat, cell.size)
                scores = unpack_scores(kept, n_labels)
                store.save_measures(cell, *measuring.apply(Y[test], scores, Y[train], ranks_only))
        store.write_manifest(manifest)
