"""Drawing rows by their weights, with Walker's alias method (`Instances.resampleWithWeights`)."""

import numpy as np

from mekatwin_native.compiling import inner_step, kernel
from mekatwin_native.core.views import Samples
from mekatwin_native.java.random import next_double
from mekatwin_native.java.summing import add_up


@kernel
def resampled(
    samples: Samples, source: np.ndarray, states: np.ndarray, percent: int, as_weights: bool
) -> Samples:
    """A new sample from each `source[i]`, drawn with the generator `states[i]`.

    It lists the rows as they were drawn; or with `as_weights` in their old order, once, with their counts. A
    sample without any weight, on which Java throws, gives an empty one.
    """
    size = longest = 0
    for sample in source:
        size += samples.start[sample + 1] - samples.start[sample]
        longest = max(longest, samples.start[sample + 1] - samples.start[sample])
    start, rows, weights = np.zeros(len(source) + 1, np.int64), np.empty(size, np.uint32), np.empty(size)
    limit, alias, counts = np.empty(longest), np.empty(longest, np.int64), np.zeros(longest, np.int64)
    queue, to, has_weight = np.empty(longest, np.int64), 0, False
    for new in range(len(source)):
        first, end = samples.start[source[new]], samples.start[source[new] + 1]
        if new == 0 or source[new] != source[new - 1]:
            has_weight = _fill_aliases(samples.weights[first:end], limit, alias, queue)
        for _ in range(int((end - first) * (percent / 100)) if has_weight else 0):
            point = (end - first) * next_double(states[new])
            drawn = int(point) if point < limit[int(point)] else alias[int(point)]
            if as_weights:
                counts[drawn] += 1
            else:
                rows[to], weights[to] = samples.rows[first + drawn], 1.0
                to += 1
        for position in range(end - first if as_weights else 0):
            rows[to], weights[to] = samples.rows[first + position], counts[position]
            to += counts[position] > 0
            counts[position] = 0
        start[new + 1] = to
    return Samples(start, rows[:to], weights[:to])


@inner_step
def _fill_aliases(weights: np.ndarray, limit: np.ndarray, alias: np.ndarray, queue: np.ndarray) -> bool:
    """A point between `i` and `i + 1` draws row `i` if it is below `limit[i]`, and else `alias[i]`.

    Where rounding leaves every row light, none gets an alias, and Weka's stays at the first row.
    """
    size, total = len(weights), add_up(weights)
    n_light, heavy = 0, size
    for row in range(size):
        limit[row], alias[row] = size * (weights[row] / total), 0
        if limit[row] < 1:
            queue[n_light], n_light = row, n_light + 1
        else:
            queue[heavy - 1], heavy = row, heavy - 1
    for turn in range(size - 1 if n_light else 0):
        if heavy == size:
            break
        light, donor = queue[turn], queue[heavy]
        alias[light] = donor
        limit[donor] += limit[light] - 1
        heavy += limit[donor] < 1
    for row in range(size):
        limit[row] += row
    return total > 0
