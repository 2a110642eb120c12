"""The published datasets that mekatwin knows by name."""
