from mekatwin_native import *  # noqa: F403
