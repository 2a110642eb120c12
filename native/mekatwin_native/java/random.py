"""`java.util.Random`, and the shuffle that MEKA and Weka build on it. Its state is a small array."""

import numpy as np

from mekatwin_native.compiling import inner_step, kernel, step

_MULTIPLIER = 0x5DEECE66D
_STATE_MASK = (1 << 48) - 1
_NO_GAUSSIAN = -1  # The bits of a NaN.


@step
def generator(seed: int) -> np.ndarray:
    """A stream that goes on from call to call. Its second number holds the Gaussian drawn ahead, if any."""
    state = np.empty(2, np.int64)
    reseed(state, seed)
    return state


@inner_step
def reseed(state: np.ndarray, seed: int) -> None:
    state[0], state[1] = (seed ^ _MULTIPLIER) & _STATE_MASK, _NO_GAUSSIAN


def generators(seeds: np.ndarray) -> np.ndarray:
    """The state of a generator for each int64 seed, as the rows of a matrix."""
    return np.column_stack([(seeds ^ _MULTIPLIER) & _STATE_MASK, np.full(len(seeds), _NO_GAUSSIAN, np.int64)])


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


@inner_step
def next_double(state: np.ndarray) -> float:
    high = next_bits(state, 26)
    return ((high << 27) + next_bits(state, 27)) / (1 << 53)


@step
def next_gaussian(state: np.ndarray) -> float:
    """Marsaglia's polar method, which gives two at a time. Java's own log may differ in a last bit."""
    ahead = state[1:].view(np.float64)
    if state[1] != _NO_GAUSSIAN:
        gaussian, state[1] = ahead[0], _NO_GAUSSIAN
        return gaussian
    x = y = square = 0.0
    while not 0 < square < 1:
        x = 2 * next_double(state) - 1
        y = 2 * next_double(state) - 1
        square = x * x + y * y
    scale = np.sqrt(-2 * np.log(square) / square)
    ahead[0] = y * scale
    return x * scale


@kernel
def draws(state: np.ndarray, bound: int, count: int) -> np.ndarray:
    """The next draws below `bound`."""
    drawn = np.empty(count, np.int64)
    for index in range(count):
        drawn[index] = next_below(state, bound)
    return drawn


@kernel
def next_seeds(states: np.ndarray, count: int) -> np.ndarray:
    """The next seeds that an ensemble draws for its members, of shape (streams, count)."""
    seeds = np.empty((len(states), count), np.int64)
    for stream in range(len(states)):
        for index in range(count):
            seeds[stream, index] = next_int(states[stream])
    return seeds


@kernel
def shuffle(items: np.ndarray, state: np.ndarray) -> None:
    """Shuffle in place (`meka.core.A.shuffle`, `weka.core.Instances.randomize`)."""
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
