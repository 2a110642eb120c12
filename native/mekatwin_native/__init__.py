"""MEKA's and Mulan's multi-label classifiers in Python, on compiled kernels."""

import lazy_loader

from mekatwin_native.migration import find_old_modules

# __init__.pyi lists the public names. Each loads on first use, and with it only the kernels that it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

find_old_modules()
