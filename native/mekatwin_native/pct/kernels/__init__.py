"""Compiled functions on arrays. This folder holds nothing else: its hash names the kernel cache."""
