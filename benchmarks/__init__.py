"""Benchmarks, which measure time and memory, and sweeps, which count where the two engines agree."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# The tests' generated problems and plain Java are imported by the names that pytest gives them.
sys.path.append(str(ROOT / "tests"))
