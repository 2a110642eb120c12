"""`java.util.Random`, and the shuffle that MEKA and Weka build on it. The state is an array of one number."""

import numpy as np

from mekatwin_native.compiling import inner_step, kernel

_MULTIPLIER = 0x5DEECE66D
_STATE_MASK = (1 << 48) - 1


@kernel
def generator(seed: int) -> np.ndarray:
    state = np.empty(1, np.int64)
    state[0] = (seed ^ _MULTIPLIER) & _STATE_MASK
    return state


@inner_step
def next_bits(state: np.ndarray, bits: int) -> int:
    state[0] = (state[0] * _MULTIPLIER + 11) & _STATE_MASK
    return state[0] >> (48 - bits)


@inner_step
def next_int(state: np.ndarray) -> int:
    """Any signed 32-bit integer."""
    bits = next_bits(state, 32)
    return bits - ((bits >> 31) << 32)


@inner_step
def next_below(state: np.ndarray, bound: int) -> int:
    bits = next_bits(state, 31)
    if bound & (bound - 1) == 0:
        return (bound * bits) >> 31
    while bits - bits % bound + bound - 1 >= 1 << 31:
        bits = next_bits(state, 31)
    return bits % bound


@kernel
def draws(seed: int, bound: int, count: int) -> np.ndarray:
    """The first draws below `bound` of a new generator."""
    state = generator(seed)
    drawn = np.empty(count, np.int64)
    for index in range(count):
        drawn[index] = next_below(state, bound)
    return drawn


@kernel
def shuffle(items: np.ndarray, seed: int) -> None:
    """Shuffle in place (`meka.core.A.shuffle`, `weka.core.Instances.randomize`)."""
    state = generator(seed)
    for last in range(len(items) - 1, 0, -1):
        other = next_below(state, last + 1)
        items[last], items[other] = items[other], items[last]


@kernel
def draw_subset(state: np.ndarray, bound: int, size: int) -> np.ndarray:
    """Draw until `size` distinct numbers have come up; return them ascending."""
    drawn, count = np.zeros(bound, np.bool_), 0
    while count < size:
        number = next_below(state, bound)
        count += not drawn[number]
        drawn[number] = True
    subset = np.empty(size, np.int64)
    for number in range(bound - 1, -1, -1):
        if drawn[number]:
            count -= 1
            subset[count] = number
    return subset
