"""Showing a run: a summary for the terminal, and a page with figures and tables."""

import lazy_loader

# __init__.pyi lists the names. They load on first use, since `paper/` builds on the modules in here.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
