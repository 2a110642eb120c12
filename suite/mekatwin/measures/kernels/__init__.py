"""The compiled loops of the paper's two measures."""
