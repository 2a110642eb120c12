"""`mekatwin parity`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from mekatwin.cli import run_options as options
from mekatwin.cli.data_options import SOURCE_HELP, with_data_options


@with_data_options
def parity(
    reading: dict[str, Any],
    data: Annotated[list[str] | None, typer.Option(metavar="NAME|FILE", help=SOURCE_HELP)] = None,
    methods: options.Methods = None,
    sizes: Annotated[list[str] | None, typer.Option(metavar="2,4")] = None,
    repeats: Annotated[int | None, typer.Option(metavar="N")] = None,
    seed: options.Seed = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR")] = None,
    json_file: Annotated[Path | None, typer.Option("--json", metavar="FILE")] = None,
    time_limit: options.TimeLimit = None,
    jobs: options.Jobs = None,
    retry_failed: options.RetryFailed = False,
    recheck: Annotated[bool, typer.Option("--recheck")] = False,
) -> None:
    """Compare the native twin with Java, cell by cell."""
    import json
    from tempfile import TemporaryDirectory

    from mekatwin.data.corpora import CORPORA
    from mekatwin.methods import METHODS
    from mekatwin.parity.text import describe
    from mekatwin.parity.twin import compare_twin
    from mekatwin.runs import Experiment
    from mekatwin.runs.plan import make_plan

    names = options.method_list(methods)
    experiment = Experiment(
        data=[{"source": it} | reading for it in (list(CORPORA) if data == ["all"] else data or ["yeast"])],
        engines=["native", "meka"],
        control=False,
        repeats=repeats or 1,
        max_folds=None if repeats else 1,
        **options.given(
            methods=[name for name, it in METHODS.items() if it.java] if names == ["all"] else names,
            sizes=options.numbers("--sizes", sizes),
            seed=seed,
            time_limit=time_limit,
        ),
    )
    with options.resumable(), TemporaryDirectory() as scratch:
        result = compare_twin(
            make_plan(experiment),
            out or Path(scratch),
            recheck=recheck,
            jobs=jobs,
            retry_failed=retry_failed,
            progress=True,
            command=options.command_line(),
        )
    print(describe(result))
    if json_file:
        json_file.write_text(json.dumps(result.to_json(), indent=2))
    raise typer.Exit(0 if result.passed else 1)
