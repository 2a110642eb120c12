"""Integers in the trees' compiled functions. To a type checker they are all plain `int`."""

from typing import Any

import numpy as np

from mekatwin_native.compiling.instructions import trailing_zeros

# An unsigned index spares Numba's check for a negative one. Mixed with a signed one, it may become a float.
unsigned: Any = np.uint64
lowest_bit: Any = trailing_zeros
