"""Which releases of Numba the code in `internals/` was tried with.

Raise the newest only after the tests in tests/native have passed with it.
"""

import numba

OLDEST_TRIED, NEWEST_TRIED = (0, 62), (0, 68)

RELEASE = tuple(map(int, numba.__version__.split(".")[:2]))
IS_TRIED = OLDEST_TRIED <= RELEASE <= NEWEST_TRIED
