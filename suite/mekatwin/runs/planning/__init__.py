"""From an experiment to its cells, with every check that can be made before training."""
