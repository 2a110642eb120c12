"""FewShot: Gaussian processes for a handful of rows."""
