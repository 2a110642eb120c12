"""Testing a user's implementation, and explaining a difference by a small case."""
