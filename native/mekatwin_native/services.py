"""What the suite may use of this engine beside its estimators. It is no part of the users' interface."""

import lazy_loader

# services.pyi lists the names. Each loads on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub("mekatwin_native", __file__)
