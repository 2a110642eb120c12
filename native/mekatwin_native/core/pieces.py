"""Scoring the test rows in chunks ("pieces"), so that working memory does not grow with their number.

It happens at two levels, and neither changes a score. A method that scores rows independently is given one
piece after another (`score_in_pieces`). And any method queries a model of many classes one piece at a time
(`query_in_pieces`), because each row's distribution has a number for every class.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from mekatwin_native.core.gather import stretch_of
from mekatwin_native.core.memory import require_memory
from mekatwin_native.core.rows import Rows, count_rows
from mekatwin_native.core.store import Query

# About this many scores and features make a method's piece. An ensemble holds the scores for each member.
_VALUES_AT_ONCE = 1 << 21
# Each piece calls every model of a method again, which must stay small beside the work on its rows.
_FEWEST_ROWS = 1024
# About this many class probabilities, of some 30 bytes each, make a piece of a query.
_PROBABILITIES_AT_ONCE = 1 << 22


def require_scores(n_rows: int, n_columns: int) -> None:
    purpose = f"Keeping {n_columns:,} scores for each of {n_rows:,} rows"
    require_memory(8 * n_rows * n_columns, purpose, "Score fewer rows in a call.")


def score_in_pieces(
    score: Callable[[Rows], Sequence[np.ndarray]], rows: Rows, n_labels: int
) -> Sequence[np.ndarray]:
    """Call `score` piece by piece, and join its arrays along their first axis."""
    n_rows = count_rows(rows)
    size = max(_VALUES_AT_ONCE // (n_labels + len(rows.values) // n_rows), _FEWEST_ROWS)
    if size >= n_rows:
        return score(rows)
    require_scores(n_rows, n_labels)
    results: list[np.ndarray] = []
    for first in range(0, n_rows, size):
        parts = score(stretch_of(rows, first, first + size))
        if not results:
            results = [np.empty((n_rows, *part.shape[1:]), part.dtype) for part in parts]
        for result, part in zip(results, parts, strict=True):
            result[first : first + size] = part
    return results


def classify_in_pieces(
    classify: Callable[[Query, np.ndarray], np.ndarray], query: Query, models: np.ndarray, n_classes: int
) -> np.ndarray:
    """What `classify` returns for all these models and rows: int32 classes, of models × rows."""
    if len(models) * query.n_rows * n_classes <= _PROBABILITIES_AT_ONCE:
        return classify(query, models)
    classes = np.empty((len(models), query.n_rows), np.int32)
    for some, rows, piece in query_in_pieces(query, len(models), n_classes):
        classes[some, rows] = classify(piece, models[some])
    return classes


def query_in_pieces(query: Query, n_models: int, n_classes: int) -> Iterator[tuple[slice, slice, Query]]:
    """Yield a slice of the models, a slice of the test rows, and the query of those rows.

    `n_classes` is the models' `classes_a_row`. The rows are split only if a single model's distributions are
    too large. Its pieces then come in order, and the caller must score each exactly once.
    """
    n_answers = n_classes * query.n_rows
    if n_answers <= _PROBABILITIES_AT_ONCE:
        size = _PROBABILITIES_AT_ONCE // n_answers if n_answers else max(n_models, 1)
        for first in range(0, n_models, size):
            yield slice(first, first + size), slice(0, query.n_rows), query
        return
    size = max(_PROBABILITIES_AT_ONCE // n_classes, 1)
    for model in range(n_models):
        carried = {} if query.carried is None else query.carried
        for first in range(0, query.n_rows, size):
            rows = slice(first, first + size)
            piece = Query(
                stretch_of(query.rows, first, first + size), query.extras[:, rows].copy(), query.extra_index
            )
            piece.carried = carried
            yield slice(model, model + 1), rows, piece
