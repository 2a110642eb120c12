"""Figure 1 and its kin: measures and times against training size.

A panel shows all curves together on the left. On the right each has a strip of its own, in order of
merit, where its deviation can be read without a dozen bands hiding each other.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from mekatwin.report import wording
from mekatwin.report.cells import CONTROL, ENGINE_TITLES, TIMES, Cells, quantity_title, rank, sign
from mekatwin.report.statistics import STRATUM
from mekatwin.report.style import INK, MOST_METHODS, WIDTH, Key, Picture, Sheet, one_line, time_ticks
from mekatwin.report.wording import counted, listed

PLOT_HEIGHT, PANEL_HEIGHT = 2.05, 3.25
UNRANKED_MARK = "*"

Quantities = list[tuple[str, str | None]]
"""Measures, and times with their engine."""


@dataclass(frozen=True)
class Panel:
    quantity: str
    title: str
    means: pd.DataFrame
    """Sizes × methods, in order."""
    deviations: pd.DataFrame
    overall: pd.Series
    """The means over all sizes, of the methods that are ranked."""
    n_datasets: int
    n_left_out: int


def overall_pictures(cells: Cells, key: Key) -> Iterator[Picture]:
    main, further = _quantities(cells)
    yield _picture(cells, key, "figure-1", "Figure 1: quality and time", main)
    if further:
        yield _picture(cells, key, "further", "Further measures and times", further)


def dataset_pictures(cells: Cells, key: Key) -> Iterator[Picture]:
    """Figure 1 for each dataset, if there are several."""
    main, _ = _quantities(cells)
    for number, dataset in enumerate(cells.datasets if len(cells.datasets) > 1 else [], 1):
        if (cells.answered["dataset"] == dataset).any():
            name = "-".join(["dataset", str(number), *re.findall("[a-z0-9]+", dataset.lower()[:40])])
            yield _picture(cells, key, name, cells.dataset_title(dataset), main, dataset)


def _quantities(cells: Cells) -> tuple[Quantities, Quantities]:
    """Those of Figure 1, and the others. The paper's times are Java's, unless it ran on fewer datasets."""
    reach = {engine: len(cells.table("seconds", engine).index.unique("dataset")) for engine in cells.engines}
    engines = sorted(reach, key=lambda engine: (-reach[engine], engine != "meka"))
    times = [(time, engine) for engine in engines for time in ("fit_seconds", "predict_seconds")]
    measures = [(measure, None) for measure in cells.main_measures]
    return [*measures[:2], *times[:2]], [*measures[2:], *times[2:]]


def _picture(
    cells: Cells, key: Key, name: str, title: str, wanted: Quantities, dataset: str | None = None
) -> Picture:
    panels = [panel for quantity, engine in wanted if (panel := _panel(cells, quantity, engine, dataset))]
    methods = list(dict.fromkeys(method for panel in panels for method in panel.means))
    note = _note(panels, cells.whole_pool)
    sheet = Sheet(PANEL_HEIGHT * len(panels), key.footnotes(methods, note))
    for row, panel in enumerate(panels):
        top, left = row * PANEL_HEIGHT + 0.42, 0.75
        if len(panel.means) > 1:
            together = sheet.axes(left, top, 2.75, PLOT_HEIGHT)
            _draw_together(together, panel, key)
            _scale(together, panel)
            left += 2.9
        strips = sheet.axes(left, top, WIDTH - 0.15 - left, PLOT_HEIGHT)
        _draw_strips(strips, panel, key)
        _scale(strips, panel)
        strips.tick_params(axis="y", left=len(panel.means) == 1, labelleft=len(panel.means) == 1)
        first = together if len(panel.means) > 1 else strips
        first.set_title(panel.title, pad=17)
    return Picture(name, title, note, sheet.figure)


def _panel(cells: Cells, quantity: str, engine: str | None, dataset: str | None) -> Panel | None:
    table = cells.table(quantity, engine)
    if dataset is not None:
        table = table[table.index.isin([dataset], level="dataset")].dropna(axis=1, how="all")
    if table.empty:
        return None
    ranking = rank(table, quantity)
    datasets = ranking.datasets
    table = ranking.unranked[ranking.unranked.index.isin(datasets, level="dataset")].join(ranking.shared)
    order = [*ranking.means.index, *ranking.unranked]
    shown = [method for place, method in enumerate(order) if place < MOST_METHODS or method == CONTROL]
    by_size = (table[shown].groupby(STRATUM).mean() if len(datasets) > 1 else table[shown]).groupby("size")
    means = by_size.mean()
    if len(datasets) > 1:
        means = means.where(by_size.count() == len(datasets))

    title = quantity_title(quantity)
    if engine:
        title += f", {ENGINE_TITLES[engine]}"
    elif sign(quantity) < 0:
        title += " (higher is better)"
    scope = (
        one_line(cells.dataset_title(datasets[0]))[:60]
        if len(datasets) == 1
        else counted(len(datasets), "dataset")
    )
    deviations = by_size.std().where(means.notna())
    return Panel(
        quantity,
        f"{title}: {scope}",
        means,
        deviations,
        ranking.means,
        len(datasets),
        len(order) - len(shown),
    )


def _note(panels: list[Panel], whole_pool: int | None) -> str:
    sizes = sorted({size for panel in panels for size in panel.means.index})
    spreads = {"datasets" if panel.n_datasets > 1 else "splits" for panel in panels}
    over = f"the {spreads.pop()}" if len(spreads) == 1 else "the datasets (over the splits, for one dataset)"
    sentences = [f"Mean and standard deviation over {over}, on the cells that all ranked methods have."]
    if len(sizes) > 1:
        sentences.append(
            f"A strip runs from {sizes[0]:,} to {sizes[-1]:,} training rows; the strips are in order of "
            "the mean over all sizes, printed above them."
        )
    elif sizes != [whole_pool]:
        sentences.append(f"Training sets have {counted(sizes[0], 'row')}.")
    if whole_pool in sizes:
        sentences.append(f"Training sets of a whole pool count as their mean size, {whole_pool:,} rows.")
    if times := [panel for panel in panels if panel.quantity in TIMES]:
        sentences.append(
            f"Times are CPU times, and a deviation may reach below the ax{'ie'[len(times) > 1]}s."
        )
    if any(CONTROL in panel.means and panel.quantity not in TIMES for panel in panels):
        sentences.append("The thin dotted line repeats the control.")
    if any(method not in panel.overall for panel in panels for method in panel.means):
        sentences.append(
            f"{UNRANKED_MARK} Lacks a dataset or a size: drawn from its own cells, and not ranked."
        )
    if left_out := sorted({panel.n_left_out for panel in panels} - {0}):
        sentences.append(f"The last {listed(left_out)} methods are left to the tables.")
    return " ".join(sentences)


def _draw_together(axes: Axes, panel: Panel, key: Key) -> None:
    doublings = np.log2(panel.means.index)
    for method in reversed(panel.means.columns):
        axes.plot(doublings, panel.means[method], **key.looks[method].curve())
    step = -(-len(doublings) // 7)
    axes.set_xticks(doublings[::step], [f"{size:,}" for size in panel.means.index[::step]])
    axes.set_xlabel("Training rows")


def _draw_strips(axes: Axes, panel: Panel, key: Key) -> None:
    count, offsets = len(panel.means.columns), np.zeros(1)
    if len(panel.means) > 1:
        doublings = np.log2(panel.means.index.to_numpy())
        offsets = 0.72 * ((doublings - doublings[0]) / np.ptp(doublings) - 0.5)
    is_time = panel.quantity in TIMES
    for place, (method, means) in enumerate(panel.means.items()):
        look, along, deviations = key.looks[method], place + offsets, panel.deviations[method]
        low, high = (means - deviations).clip(lower=1e-12 if is_time else None), means + deviations
        if len(along) > 1:
            axes.fill_between(along, low, high, color=look.colour, alpha=0.2, linewidth=0)
        else:
            axes.vlines(along, low, high, color=look.colour)
        if CONTROL in panel.means and not is_time and len(along) > 1:
            axes.plot(along, panel.means[CONTROL], color=INK, linewidth=0.6, linestyle=":")
        axes.plot(along, means, **look.curve(4 if len(along) > 1 else 7))
        overall = panel.overall.get(method, np.nan)
        text = wording.duration(overall) if is_time else wording.decimals(overall)
        size = min(8, 105 / count)
        axes.text(
            place, 1.015, text, transform=axes.get_xaxis_transform(), ha="center", va="bottom", size=size
        )
    if CONTROL in panel.means and not is_time and len(offsets) == 1:
        axes.axhline(panel.means[CONTROL].iloc[0], color=INK, linewidth=0.6, linestyle=":")
    labels = [
        key.label(method) + ("" if method in panel.overall else f" {UNRANKED_MARK}") for method in panel.means
    ]
    axes.set_xticks(range(count), labels, rotation=30, ha="right", rotation_mode="anchor")
    axes.set_xlim(-0.5, count - 0.5)
    axes.spines["left"].set_visible(len(offsets) == 1)


def _scale(axes: Axes, panel: Panel) -> None:
    means, deviations = panel.means, panel.deviations.fillna(0)
    low, high = (means - deviations).min(axis=None), (means + deviations).max(axis=None)
    if panel.quantity in TIMES:
        # A coarse clock can report 0, which a logarithmic axis cannot show.
        low = min(means[means > 0].min(axis=None), high) / 2 if high > 0 else 1e-6
        high = max(high * 1.3, low * 6)
        axes.set_ylim(low, high)
        axes.set_yscale("log")
        time_ticks(axes.yaxis, low, high)
    else:
        margin = 0.04 * (high - low) or 0.01
        axes.set_ylim(max(low, 0) - margin, high + margin)
    axes.grid(axis="y")
