"""Single-label learners, each with its kernels."""
