"""Java's own behaviour, where scores depend on it: its generator, hash order, Weka's sort and tolerances."""
