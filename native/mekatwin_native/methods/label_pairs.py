"""The memory of methods in which each label's model may see any other label."""

from mekatwin_native.core.memory import require_memory

BYTES_A_LINK = 8
"""For each model and label: whether the model sees it, whether it reads it, and where it finds it."""


def require_for_pairs(n_bytes: int, n_labels: int) -> None:
    """Refuse labels that are too many to keep so many bytes for each pair of them."""
    purpose = f"Relating each of {n_labels:,} labels to all the others"
    require_memory(n_bytes * n_labels**2, purpose, "Use fewer labels, or BR or HOMER.")
