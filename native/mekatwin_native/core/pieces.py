"""Scoring the test rows in pieces, so that its working memory does not grow with their number.

It happens at two levels, and neither changes a score. A method whose rows do not affect each other is given
one piece of rows after another (`score_in_pieces`). And any method asks a model of many classes about a piece
of rows at a time (`query_in_pieces`), because each row's answer has a number for every class.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from mekatwin_native.core.gather import stretch_of
from mekatwin_native.core.memory import require_memory
from mekatwin_native.core.rows import Rows, count_rows
from mekatwin_native.core.store import Query

# A method's piece has about so many scores and features. An ensemble holds those scores for each member.
_VALUES_AT_ONCE = 1 << 21
# Each piece calls every model of a method again, which must stay small beside the work on its rows.
_FEWEST_ROWS = 1024
# A piece of a query has answers of about so many class probabilities, which take some 30 bytes each.
_PROBABILITIES_AT_ONCE = 1 << 22


def require_scores(n_rows: int, n_columns: int) -> None:
    purpose = f"Keeping {n_columns:,} scores for each of {n_rows:,} rows"
    require_memory(8 * n_rows * n_columns, purpose, "Score fewer rows in a call.")


def score_in_pieces(
    score: Callable[[Rows], Sequence[np.ndarray]], rows: Rows, n_labels: int
) -> Sequence[np.ndarray]:
    """What `score` returns for all rows: arrays with a line for each row."""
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
    """Which of the models to ask about which rows, and the query of those rows.

    `n_classes` is their `Models.classes_a_row`. The rows are cut only for a model that alone has too many
    answers. Its pieces come in order, and each must be put to it once.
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
                stretch_of(query.rows, first, first + size), query.extras[:, rows].copy(), query.line
            )
            piece.carried = carried
            yield slice(model, model + 1), rows, piece
