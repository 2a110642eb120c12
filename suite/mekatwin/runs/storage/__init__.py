"""The run folder: its store, its manifest, and the experiment that it shows."""
