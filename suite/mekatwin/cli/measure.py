"""`mekatwin measure`."""

from pathlib import Path
from typing import Annotated

import typer

from mekatwin.cli import run_options as options


def measure(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run made with --keep-scores.")],
    measures: Annotated[list[str] | None, typer.Option(metavar="A,B", help="To add. [default: all]")] = None,
    threshold: Annotated[
        str | None,
        typer.Option(metavar=options.THRESHOLD_VALUES, help=f"{options.THRESHOLD_HELP} [default: the run's]"),
    ] = None,
    aggregate: options.Aggregate = None,
) -> None:
    """Measure a run again from its kept scores, without training."""
    from mekatwin.runs import measure_run

    with options.resumable():
        given = options.given(
            measures=options.measure_list(measures), threshold=threshold, aggregate=aggregate
        )
        measure_run(folder, **given)
        options.show(folder)
