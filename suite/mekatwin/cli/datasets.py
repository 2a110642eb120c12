"""`mekatwin datasets`."""

_HEADINGS = ["name", "rows", "features", "labels", "cardinality", "train + test", "here"]


def datasets() -> None:
    """List the corpora that are known by name, with their sizes, splits and credits. Nothing is fetched."""
    from mekatwin.data.corpora import registry as corpora
    from mekatwin.data.corpora.catalogue import CATALOGUE
    from mekatwin.terminal import table

    rows = [
        _row(name, it.rows, it.features, it.labels, it.cardinality, it.training_rows, it.is_here())
        for name, it in CATALOGUE.items()
    ]
    rows += [
        _row(name, *corpora.shape(name), corpora.published_split(name), bool(corpora.locate(name)))
        for name in corpora.NAMES
    ]
    print(table(_HEADINGS, rows))
    print(
        "\nCardinality is the mean number of labels a row. `--protocol holdout` uses the",
        "published split into train + test. A corpus that is not here is fetched at first",
        f"use. The few-shot paper's files are {', '.join(corpora.CORPORA)}.",
        "\nCredits:",
        sep="\n",
    )
    for name, corpus in (CATALOGUE | corpora.CORPORA).items():
        print(f"  {name:<16}{corpus.credit}")


def _row(
    name: str, rows: int, features: int, labels: int, cardinality: float, train: int | None, is_here: bool
) -> list[object]:
    split = f"{train:,} + {rows - train:,}" if train else "-"
    return [
        name,
        f"{rows:,}",
        f"{features:,}",
        labels,
        f"{cardinality:.2f}",
        split,
        "yes" if is_here else "no",
    ]
