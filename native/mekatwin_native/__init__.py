"""MEKA's and Mulan's multi-label classifiers in Python, compiled with Numba."""

import lazy_loader

from mekatwin_native.stored import register_migrations

# __init__.pyi lists the public names. Each loads on first use, with only the code that it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

register_migrations()
