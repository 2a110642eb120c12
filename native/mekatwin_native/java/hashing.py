"""The order in which a `java.util.HashMap` lists its keys: it numbers classes, and so breaks ties."""

from typing import Any

import numpy as np

from mekatwin_native.compiling import inner_step, kernel, step
from mekatwin_native.java.hash_trees import LONGEST_LIST, SMALLEST_TABLE_WITH_TREES

# For a plain constant, Numba would compile `hash_order` a second time.
FIRST_TABLE_SIZE: Any = np.int64(16)
_HASH_MASK = (1 << 32) - 1


@kernel
def hash_order(hashes: np.ndarray, table_size: int) -> tuple[np.ndarray, bool]:
    """The order of distinct keys, inserted in turn into a table that starts at `table_size`.

    Also says whether a bucket grew into a tree, in which case only `order_with_trees` is right.
    """
    has_tree = False
    load = _bucket_loads(hashes[:0], table_size)
    for key in range(len(hashes)):
        bucket = _bucket(hashes[key], table_size)
        load[bucket] += 1
        size_before = table_size
        if load[bucket] > LONGEST_LIST:
            if table_size < SMALLEST_TABLE_WITH_TREES:
                table_size *= 2
            else:
                has_tree = True
        if key + 1 > 0.75 * table_size:
            table_size *= 2
        if table_size != size_before:
            load = _bucket_loads(hashes[: key + 1], table_size)

    for bucket in range(1, table_size):
        load[bucket] += load[bucket - 1]
    order = np.empty(len(hashes), np.int64)
    for key in range(len(hashes) - 1, -1, -1):
        bucket = _bucket(hashes[key], table_size)
        load[bucket] -= 1
        order[load[bucket]] = key
    return order, has_tree


@inner_step
def extend_hash(hash_so_far: int, element: int) -> int:
    """One step of the hash of a string (from 0) or of a list (from 1)."""
    return (31 * hash_so_far + element) & _HASH_MASK


@inner_step
def _bucket(hash_code: int, table_size: int) -> int:
    return (hash_code ^ (hash_code >> 16)) & (table_size - 1)


@step
def _bucket_loads(hashes: np.ndarray, table_size: int) -> np.ndarray:
    load = np.zeros(table_size, np.int64)
    for hash_code in hashes:
        load[_bucket(hash_code, table_size)] += 1
    return load
