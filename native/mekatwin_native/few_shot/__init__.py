"""The parts of `FewShot`."""
