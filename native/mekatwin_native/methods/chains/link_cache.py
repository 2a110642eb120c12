"""A cache of the links' predictions for a block of test rows, keyed by the values of their label inputs.

A link has some slots, each with P(0) and P(1) for every row. One with few inputs has a slot for each of their
combinations, filled beforehand. Any other keeps its latest predictions, in slots found by a hash.
"""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel
from mekatwin_native.core.answers import Answers

TABULATED = -1
INPUTS_A_WORD = 32
# An odd number near 2 ** 63 over the golden ratio, which spreads keys well over the high bits.
_SCATTER = 0x4F1BBCDCBFA53E0B


class LinkCache(NamedTuple):
    first_input: np.ndarray
    inputs: np.ndarray
    """Link `k` reads the labels `inputs[first_input[k]:first_input[k + 1]]`."""
    first_slot: np.ndarray
    """The offsets of each link's slots, whose number is a power of 2."""
    first_key: np.ndarray
    """Where the keys of its slots begin, or `TABULATED`."""
    chances: np.ndarray
    """Slots × rows × 2."""
    keys: np.ndarray
    """Slots × rows × words: the inputs for which a slot has the prediction. An empty one has zeros."""


@inner_step
def find(memory: LinkCache, link: int, row: int, labels: np.ndarray) -> int:
    """The slot with the link's prediction for these labels. On a miss, `~slot` of the one to fill."""
    first, end = memory.first_input[link], memory.first_input[link + 1]
    if memory.first_key[link] == TABULATED:
        return memory.first_slot[link] + _as_bits(memory, first, end, labels, 0)
    scattered = 0
    for low in range(first, end, INPUTS_A_WORD):
        scattered = (scattered + _as_bits(memory, low, min(low + INPUTS_A_WORD, end), labels, 1)) * _SCATTER
    position = scattered >> 48 & memory.first_slot[link + 1] - memory.first_slot[link] - 1
    key, is_known = memory.keys[memory.first_key[link] + position, row], True
    for word in range(len(key)):
        low = first + word * INPUTS_A_WORD
        bits = _as_bits(memory, low, min(low + INPUTS_A_WORD, end), labels, 1)
        is_known &= key[word] == bits
        key[word] = bits
    slot = memory.first_slot[link] + position
    return slot if is_known else ~slot


@inner_step
def _as_bits(memory: LinkCache, first: int, end: int, labels: np.ndarray, bits: int) -> int:
    """These inputs' values, appended to `bits`."""
    while first < end:
        bits = 2 * bits + labels[memory.inputs[np.uint64(first)]]
        first += 1
    return bits


@kernel
def spread(answers: Answers, slots: np.ndarray, chances: np.ndarray) -> None:
    """Copy each model's predictions into its slot. If it scored more rows than fit, take the last ones."""
    n_rows = chances.shape[1]
    for model in range(len(slots)):
        first, into = answers.first[model], chances[slots[model]]
        distinct = np.zeros((answers.end[model] - first, 2))
        for answer in range(len(distinct)):
            for entry in range(answers.start[first + answer], answers.start[first + answer + 1]):
                distinct[answer, answers.classes[entry]] = answers.probabilities[entry]
        which = answers.which[model, answers.which.shape[1] - n_rows :]
        for row in range(n_rows):
            given = np.uint32(which[row]) if len(distinct) > 1 else np.uint32(0)
            into[row, 0], into[row, 1] = distinct[given, 0], distinct[given, 1]
