"""The paper's protocol: the sizes of its training sets, and how often each series of them is drawn."""

PAPER_SIZES = (2, 4, 8, 16, 32, 64)
PAPER_REPEATS = 20
