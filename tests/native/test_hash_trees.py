"""The order of a hash table with crowded buckets, against Java's own."""

import numpy as np
import pytest

from mekatwin_native.java.hash_trees import order_with_trees
from support.java import in_java


def listed_by_java(keys):
    from jpype import JClass

    table = JClass("java.util.HashMap")()
    for number, key in enumerate(keys):
        table.put(key if isinstance(key, str) else JClass("java.lang.Integer")(key), str(number))
    return [int(str(number)) for number in table.values()]


@pytest.mark.parametrize("seed", range(12))
def test_crowded_buckets_are_listed_as_java_lists_them(seed):
    random = np.random.RandomState(seed)
    spread = (
        random.randint(2**16, size=300) << 16 | random.randint(8, size=300) << 6 | random.randint(3, size=300)
    )
    hashes = list(dict.fromkeys((spread ^ spread >> 16).tolist()))[: random.randint(12, 300)]
    expected = in_java(listed_by_java, np.array(hashes).astype(np.int32).tolist())
    assert order_with_trees(hashes, 16, range(len(hashes))) == expected
