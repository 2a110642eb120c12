"""A benchmark study: datasets by methods, their ranks, and the tests of those ranks."""
