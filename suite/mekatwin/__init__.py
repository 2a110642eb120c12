"""MEKA's multi-label classifiers twice: the Java originals, and a native twin with the same scores."""

import lazy_loader

# __init__.pyi lists the public names. Each loads on first use, so that the command line starts at once.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
