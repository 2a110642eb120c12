"""The bridge: the Java originals behind fit and predict_proba."""

from mekatwin_bridge import *  # noqa: F403
from mekatwin_bridge import __all__  # noqa: F401
