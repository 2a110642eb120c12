"""Which labels of a dependency network depend on their own past samples, row by row.

Most sweeps of Gibbs sampling are not counted, and only lead up to those that are. A label needs them all only
if it feeds a cycle of labels that read each other. For a given row a tree reads few labels, or none.
"""

import numpy as np

from mekatwin_native.compiling import inner_step, kernel
from mekatwin_native.methods.chains.link_cache import TABULATED, LinkCache


@kernel
def mark_lasting(memory: LinkCache, is_lasting: np.ndarray) -> int:
    """`is_lasting` has the shape (rows, labels) and comes all True. Keep only the labels that feed a cycle.

    Returns the number of sweeps after which the old values of the others no longer matter.
    """
    n_links, deepest = len(memory.first_key), 0
    matters = np.empty(len(memory.inputs), np.bool_)
    n_readers, depth = np.empty(is_lasting.shape[1], np.int64), np.empty(is_lasting.shape[1], np.int64)
    for row in range(len(is_lasting)):
        for label in range(len(depth)):
            n_readers[label], depth[label] = 0, 1
        for link in range(n_links):
            for position in range(memory.first_input[link], memory.first_input[link + 1]):
                matters[position] = _matters(memory, link, row, memory.first_input[link + 1] - 1 - position)
                n_readers[memory.inputs[position]] += matters[position]
        has_dropped = True
        while has_dropped:
            has_dropped = False
            for link in range(n_links):
                if is_lasting[row, link] and not n_readers[link]:
                    is_lasting[row, link], has_dropped, deepest = False, True, max(deepest, depth[link])
                    for position in range(memory.first_input[link], memory.first_input[link + 1]):
                        if matters[position]:
                            label = memory.inputs[position]
                            n_readers[label] -= 1
                            depth[label] = max(depth[label], depth[link] + 1)
    return deepest


@inner_step
def _matters(memory: LinkCache, link: int, row: int, bit: int) -> bool:
    """Whether the input at this bit of the link's table may change its prediction."""
    if memory.first_key[link] != TABULATED:
        return True
    first = memory.first_slot[link]
    for one in range(memory.first_slot[link + 1] - first):
        if memory.chances[first + one, row, 0] != memory.chances[first + (one | 1 << bit), row, 0]:
            return True
    return False
