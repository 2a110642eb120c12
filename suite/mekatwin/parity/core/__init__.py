"""Pairing two implementations' answers to the same cells, and judging whether they agree."""
