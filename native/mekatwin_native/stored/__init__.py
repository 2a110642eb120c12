"""The migrations by which models that an earlier release stored still load."""

from mekatwin_native.core.pickling import UPGRADES
from mekatwin_native.stored import format_1
from mekatwin_native.stored.moved_modules import find_old_modules


def register_migrations() -> None:
    find_old_modules()
    UPGRADES[1] = format_1.upgrade
