"""The report: one page that holds everything, and each figure and table as files."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from mekatwin.report import charts, tables
from mekatwin.report.cells import CONTROL, Cells
from mekatwin.report.comparisons import Comparison, compare
from mekatwin.report.curves import dataset_pictures, overall_pictures
from mekatwin.report.engines import Agreement, compare_engines
from mekatwin.report.findings import findings
from mekatwin.report.formats import ReportTable
from mekatwin.report.pooling import pooled_table
from mekatwin.report.provenance import protocol, provenance
from mekatwin.report.statistics import FRIEDMAN_DATASETS, FRIEDMAN_METHODS
from mekatwin.report.style import Key, Picture, drawing
from mekatwin.report.verdicts import ClaimVerdicts, judge
from mekatwin.report.wording import counted
from mekatwin.runs import Run

PAGE_NAME = "report.html"
DOTS_AN_INCH = 150
_INDEX_NAME = ".report-files"


@dataclass(frozen=True)
class Image:
    """A picture, once drawn."""

    name: str
    title: str
    note: str
    base64: str


@dataclass(frozen=True)
class Folded:
    """A table that the page shows on demand."""

    table: ReportTable


Part = str | Picture | ReportTable | Folded | None


@dataclass
class Files:
    """What the report writes beside the page, by path within the run folder."""

    contents: dict[str, bytes] = field(default_factory=dict)

    def add(self, part: Part) -> str | Image | ReportTable | Folded | None:
        """Keep a part's files, and return it as the page shows it."""
        if isinstance(part, Picture):
            for kind, undated in ("png", {}), ("pdf", {"CreationDate": None}):
                part.figure.savefig(buffer := BytesIO(), format=kind, dpi=DOTS_AN_INCH, metadata=undated)
                self.contents[f"figures/{part.name}.{kind}"] = buffer.getvalue()
            png = b64encode(self.contents[f"figures/{part.name}.png"]).decode()
            return Image(part.name, part.title, part.note, png)
        if isinstance(table := part.table if isinstance(part, Folded) else part, ReportTable):
            # Without the byte order mark, Excel takes a CSV file for another encoding.
            self.contents[f"tables/{table.name}.csv"] = table.to_csv().encode("utf-8-sig")
            self.contents[f"tables/{table.name}.md"] = table.to_markdown().encode()
            self.contents[f"tables/{table.name}.tex"] = table.to_latex().encode()
        return part

    def write(self, folder: Path) -> None:
        """Write all, and remove what only an earlier report had, such as failures since mended."""
        index = folder / _INDEX_NAME
        earlier = set(index.read_text("utf-8").split()) if index.exists() else set()
        for path in [*folder.glob("figures/*"), *folder.glob("tables/*")]:
            if path.relative_to(folder).as_posix() in earlier - self.contents.keys():
                path.unlink()
        index.write_text("".join(f"{name}\n" for name in self.contents), "utf-8")
        for name, content in self.contents.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content)


def write_page(run: Run) -> Path:
    """Write report.html, figures/ and tables/ into the run's folder, and return the page's path."""
    cells, files = Cells(run), Files()
    comparisons = [compare(cells, measure) for measure in cells.main_measures]
    agreement, verdicts = compare_engines(cells), judge(cells)
    with drawing():
        sections = {
            title: [files.add(part) for part in parts if part is not None]
            for title, parts in _sections(cells, comparisons, agreement, verdicts)
        }
    if cells.engines:
        files.contents["tables/means.csv"] = tables.means_csv(cells).encode("utf-8-sig")
    environment = Environment(
        loader=PackageLoader("mekatwin.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    environment.tests["a"] = lambda part, kind: type(part).__name__ == kind
    extent = f"{counted(len(cells.methods), 'method')} on {counted(len(cells.datasets), 'dataset')}"
    page = environment.get_template("page.html").render(
        title=extent,
        subtitle=f"{counted(len(cells.results), 'cell')}; {protocol(cells)}.",
        findings=list(findings(cells, comparisons, agreement, verdicts)),
        footnote=cells.footnote(cells.methods),
        sections={title: parts for title, parts in sections.items() if parts},
        commands=run.manifest["commands"],
    )
    files.contents[PAGE_NAME] = page.encode()
    files.write(run.folder)
    return run.folder / PAGE_NAME


def _sections(
    cells: Cells, comparisons: list[Comparison], agreement: Agreement, verdicts: ClaimVerdicts | None
) -> Iterator[tuple[str, Iterable[Part]]]:
    key = Key(cells)
    yield "Data", [tables.datasets(cells)]
    if comparisons:
        numbers = [tables.results(cells, comparisons), pooled_table(cells), tables.tie_rules(cells)]
        yield "Results", [*overall_pictures(cells, key), *numbers]
        if verdicts:
            yield "The paper's claims", [tables.claims(verdicts), tables.sensitivity(verdicts)]
        yield "Each dataset", dataset_pictures(cells, key)
        yield "Differences", _differences(cells, comparisons, key)
        if agreement.cells:
            yield "Engines", [charts.engines_picture(agreement, key), tables.engines(cells, agreement)]
        yield "Quality against time", [charts.tradeoff_picture(cells, key)]
    yield "Failures", [tables.failures(cells) or "No cell failed."]
    yield "Running it again", [provenance(cells)]


def _differences(cells: Cells, comparisons: list[Comparison], key: Key) -> Iterator[Part]:
    if not any(comparison.n_pairs for comparison in comparisons):
        return
    yield _METHOD_OF_INTERVALS[cells.design.unit]
    for number, comparison in enumerate(comparisons):
        yardsticks = [*dict.fromkeys([comparison.leader, CONTROL]), None]
        for against in yardsticks:
            if table := tables.differences(cells, comparison, against):
                yield table if number < 2 and against == comparison.leader else Folded(table)
        if comparison.friedman:
            yield charts.critical_difference_picture(comparison.friedman, comparison.measure, key)
    if not any(comparison.friedman for comparison in comparisons):
        yield (
            f"Friedman's test would say whether an order carries over to other datasets. It needs "
            f"{FRIEDMAN_DATASETS} datasets and {FRIEDMAN_METHODS} methods to mean something, and is left out."
        )


_METHOD_OF_INTERVALS = {
    ("fold",): (
        "The series of a fold share a pool and a test set, and sizes are nested. So a difference is averaged "
        "within each fold, and Welch's t interval comes from the spread between folds, with Bonferroni's "
        "correction. It speaks of new random splits of these datasets, not of other datasets."
    ),
    ("fold", "repeat"): (
        "The training sets of a cross-validation overlap, so Welch's t interval has Nadeau and Bengio's "
        "correction as well as Bonferroni's. It speaks of these datasets, not of others."
    ),
    ("repeat",): (
        "Sizes are nested, so a difference is averaged within each repeat, and Welch's t interval comes from "
        "the spread between repeats, with Bonferroni's correction. It speaks of new training sets from these "
        "files, scored on the same test files."
    ),
    (): "Each dataset has one split, which gives differences but no intervals.",
}
