"""`mekatwin measure`."""

from pathlib import Path
from typing import Annotated

import typer

from mekatwin.cli import run_options as options


def measure(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run made with --keep-scores.")],
    measures: Annotated[list[str] | None, typer.Option(metavar="A,B", help="To add. [default: all]")] = None,
    threshold: options.Threshold = None,
) -> None:
    """Measure a run again from its kept scores, without training."""
    from mekatwin.runs import measure_run

    with options.resumable():
        measure_run(folder, options.words(measures) or "all", threshold)  # type: ignore[arg-type]
        options.show(folder)
