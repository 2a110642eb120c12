"""The page and its files, for the paper's run and for runs that are nothing like it."""

import csv
import io
import os
import re
import shutil
import subprocess
from html import unescape

import numpy as np
import pandas as pd
import pytest
from rich.console import Console
from typer.testing import CliRunner

import mekatwin
from mekatwin.cli import app
from mekatwin.report import print_summary, write_report
from mekatwin.report.cells import Cells, rank
from mekatwin.report.comparisons import compare
from mekatwin.report.curves import overall_pictures
from mekatwin.report.engines import compare_engines
from mekatwin.report.findings import findings
from mekatwin.report.render.formats import ReportTable
from mekatwin.report.render.style import LOOKS, Legend, drawing
from report.made_up import AS_THE_PAPER_SAYS, changed, fail, leave_undone, made_up_run

THREE = AS_THE_PAPER_SAYS.loc[["lp", "mlknn", "ecc"]]
ASIDE = "The control aside, "
AWKWARD = ["<b>", "a_b & 50%", r"$\x$", "=1+1", "_<script>document.title='run'</script>|"]


def text_of(page):
    return unescape(re.sub("<[^>]*>", " ", page.read_text(encoding="utf-8")))


def table_of(folder, name):
    return pd.read_csv(folder / "tables" / f"{name}.csv")


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """The paper's methods on Yeast, beside the control and methods with awkward names."""
    truth = changed(prior={"log_loss": 0.42}, **{f"m{n}": {"log_loss": 2 + n} for n in range(len(AWKWARD))})
    truth = truth.rename({f"m{n}": name for n, name in enumerate(AWKWARD)})
    run = made_up_run(tmp_path_factory.mktemp("mes données"), truth, datasets=["yeast"], noise=0.001)
    fail(run, "engine == 'meka' and method == 'lp' and size == 2 and fold == 0", "java-error: <i>unary</i>")
    write_report(run)
    return run.folder


def test_the_page_leads_with_the_findings(awkward):
    text = text_of(awkward / "report.html")
    in_order = [
        "ML-kNN has the lowest mean log loss (0.4",
        "It is clearly ahead of the rest.",
        "CLR has the lowest mean ranking loss",
        "it is clearly beaten by ML-kNN.",
        "11 hold",
        "1 of the paper's five corpora (Yeast)",
        "equal Java's to 1e-9 on 509 of 509 cells",
        "1 cell failed",
        "† Not from the paper, and without a Java twin",
        "Table 1",
        "Figure 1",
        "java-error: <i>unary</i>",
        "mekatwin reproduce --out run",
    ]
    places = [text.index(phrase) for phrase in in_order]
    assert places == sorted(places)


@pytest.mark.parametrize(("control", "start"), [(0.3, ASIDE), (0.4001, ASIDE), (0.5, "")])
def test_a_leader_is_ahead_of_the_control_only_if_it_clearly_beats_it(control, start):
    truth = changed(prior={"log_loss": control}).loc[["mlknn", "lp", "prior"]]
    run = made_up_run(truth=truth, java_repeats=0, noise=0)
    run.results.loc[run.results["method"] == "prior", "log_loss"] += 0.005 * (run.results["fold"] - 2)
    cells = Cells(run)
    first = next(findings(cells, [compare(cells, "log_loss")], compare_engines(cells), None))
    assert first.startswith(f"{start}ML-kNN has the lowest mean log loss (0.4000). It is clearly ahead")


def test_every_link_leads_to_a_file_and_nothing_else_is_needed(awkward):
    targets = re.findall(r'(?:href|src)="(?!data:|#)([^"]*)"', (awkward / "report.html").read_text("utf-8"))
    assert {"figures/figure-1.png", "figures/figure-1.pdf", "tables/claims.md", "tables/claims.tex"} < {
        *targets
    }
    assert all((awkward / target).stat().st_size for target in targets)


def test_the_tables_hold_the_truth(awkward):
    results = table_of(awkward, "results").set_index("Method")
    for title, column in ("Log loss", "log_loss"), ("Ranking loss", "ranking_loss"):
        found = results.loc[AS_THE_PAPER_SAYS.index, title]
        assert found.to_numpy() == pytest.approx(AS_THE_PAPER_SAYS[column].to_numpy(), abs=0.003)
    assert list(results.index[results["Note"].notna()]) == ["prior"]
    lp = table_of(awkward, "engines").set_index("Method").loc["lp"]
    assert (lp["Cells"], lp["Lacks"], lp["Ratio"]) == (29, 1, pytest.approx(100))


def test_names_stay_text_in_a_spreadsheet(awkward):
    for path in (awkward / "tables").glob("*.csv"):
        with path.open(encoding="utf-8-sig") as file:
            assert not [text for row in csv.reader(file) for text in row if re.match(r"[=+@]|-\D", text)]
    assert {"'=1+1", "<b>"} < set(table_of(awkward, "results")["Method"])


def test_names_stay_text_in_markdown_and_latex():
    table = ReportTable("t", "T", "", pd.DataFrame({"Name": [*AWKWARD[:3], "[a]|b\n--c"], "Value": -1.5}))
    assert table.to_markdown().splitlines()[2:] == [
        r"| \<b\> | -1.5 |",
        r"| a\_b \& 50% | -1.5 |",
        r"| \$\\x\$ | -1.5 |",
        r"| \[a\]\|b --c | -1.5 |",
    ]
    assert table.to_latex().splitlines()[8:12] == [
        r"\textless{}b\textgreater{} & -1.5 \\",
        r"a\_b \& 50\% & -1.5 \\",
        r"\$\textbackslash{}x\$ & -1.5 \\",
        r"{[}a{]}\textbar{}b -\/-c & -1.5 \\",
    ]
    assert table.to_csv().splitlines()[1] == "<b>,-1.5"


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_a_browser_shows_the_page_alone_with_names_as_text(awkward, tmp_path):
    shutil.copy(awkward / "report.html", tmp_path)
    (tmp_path / "probe.html").write_text(
        """<meta charset="utf-8"><iframe src="report.html" width="1200"></iframe><pre></pre><script>
        onload = () => {
          const page = frames[0].document, all = (selector) => [...page.querySelectorAll(selector)];
          document.querySelector("pre").textContent = [
            `images ${all("img").filter((it) => it.naturalWidth > 1000).length} of ${all("img").length}`,
            `injected ${all("b, i, script").length}`,
            `too wide ${page.documentElement.scrollWidth > 1200}`,
            ...all("#results td:first-child").map((cell) => cell.innerText),
          ].join("\\n");
        };</script>"""
    )
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync"
    flags += " disable-component-update allow-file-access-from-files dump-dom"
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags += " no-sandbox"
    command = [
        "chromium",
        *(f"--{flag}" for flag in flags.split()),
        f"--user-data-dir={tmp_path / 'profile'}",
    ]
    shown = subprocess.run([*command, (tmp_path / "probe.html").as_uri()], capture_output=True, timeout=180)
    lines = unescape(re.search("<pre>(.*?)</pre>", shown.stdout.decode(), re.DOTALL)[1]).splitlines()
    assert lines[:4] == ["images 4 of 4", "injected 0", "too wide false", "ML-kNN"]
    assert lines[-len(AWKWARD) :] == AWKWARD


def test_figure_1_draws_the_means_in_order():
    cells = Cells(made_up_run(truth=THREE, noise=0))
    with drawing():
        panels = next(overall_pictures(cells, Legend(cells))).figure.axes
    assert [panel.get_title("left").split(":")[0] for panel in panels] == [
        *("Log loss", "Ranking loss", "Training time, Java", "Prediction time, Java")
    ]
    assert [text.get_text() for text in panels[0].texts[-6:]] == [
        "ML-kNN",
        "0.4000",
        "ECC",
        "0.5500",
        "LP",
        "1.2000",
    ]
    curve = next(line for line in panels[0].lines if line.get_color() == LOOKS["lp"].colour)
    assert curve.get_ydata() == pytest.approx([1.3, 1.26, 1.22, 1.18, 1.14, 1.1])
    band = panels[0].collections[0].get_paths()[-1].vertices[:6, 1]
    assert curve.get_ydata() - band == pytest.approx([np.std([-0.025, 0.025], ddof=1)] * 6)


def test_methods_can_be_told_apart_without_colour():
    truth = changed(**{f"mine{n}": {} for n in range(12)})
    for looks in LOOKS, Legend(Cells(made_up_run(truth=truth, sizes=[2]))).looks:
        assert len({(look.marker, look.filled) for look in looks.values()}) == len(looks)
        assert looks["ecc"] == LOOKS["ecc"]


def test_a_method_that_lacks_a_dataset_is_not_ranked_on_the_easier_one():
    run = fail(made_up_run(truth=THREE, java_repeats=0, noise=0), "method == 'ecc' and dataset == 'scene'")
    ranking = rank(Cells(run).table("log_loss"), "log_loss")
    assert ranking.means.to_dict() == pytest.approx({"mlknn": 0.4, "lp": 1.2})
    assert list(ranking.unranked) == ["ecc"]


def test_an_unfinished_run_says_so_and_a_later_report_drops_what_is_stale(tmp_path):
    run = made_up_run(tmp_path, THREE, datasets=["yeast"], java_repeats=0)
    failed = leave_undone(fail(made_up_run(tmp_path, THREE), "size == 2"), "size > 2")
    assert "The run is unfinished: 60 of 360 cells" in text_of(write_report(failed))
    assert table_of(tmp_path, "failures")["Cells"].sum() == 60
    (tmp_path / "tables" / "mine.csv").touch()
    text = text_of(write_report(leave_undone(run, "fold > 0 or method == 'ecc' and size > 2")))
    assert "too few independent splits" in text
    assert not (tmp_path / "tables" / "failures.csv").exists() and (tmp_path / "tables" / "mine.csv").exists()


def test_the_command_reports_a_real_run(tmp_path):
    method = {"method": "sklearn.neighbors.KNeighborsClassifier", "grid": {"n_neighbors": [1, 9]}}
    settings = {"protocol": "cv", "folds": 2, "aggregate": "pooled", "control": False}
    experiment = mekatwin.Experiment(data="yeast", methods=[method], **settings)
    mekatwin.run_experiment(experiment, out=tmp_path, jobs=1)
    run = mekatwin.open_run(tmp_path)
    printed = CliRunner().invoke(app, ["report", str(tmp_path)], catch_exceptions=False).output
    best = run.results.groupby("method")["log_loss"].mean().min()
    assert f"{best:.4f}" in printed and str(tmp_path / "report.html") in printed
    assert f"(n_neighbors=9) has the lowest mean log loss ({best:.4f})" in text_of(tmp_path / "report.html")

    shown = table_of(tmp_path, "pooled").query("Measure == 'Log loss'").set_index("Method")
    pooled = run.pooled.set_index("method")["log_loss"]
    assert shown["Pooled"].to_dict() == pytest.approx(pooled.to_dict())
    assert shown["Mean over folds"].min() == pytest.approx(best) != pooled.min()
    assert f"{pooled.min():.4f}" in printed and "Size" not in shown


def test_a_name_that_the_output_cannot_encode_does_not_stop_the_summary(tmp_path):
    run = made_up_run(tmp_path, THREE.rename({"lp": "森 λ"}), datasets=["yeast"], sizes=[2], java_repeats=0)
    output = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
    print_summary(run, Console(file=output))
    assert rb"\u68ee \u03bb" in output.buffer.getvalue()
