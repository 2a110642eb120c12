"""Parameters of a release that were removed on purpose. The changelog has the upgrade steps."""

from fnmatch import fnmatchcase

REMOVED = {
    "mekatwin.native.*.fit": {"Y"},
    "mekatwin.bridge.*.fit": {"Y"},
    "mekatwin.bridge.*.score": {"Y"},
}


def removed_from(name):
    return {part for pattern, parts in REMOVED.items() if fnmatchcase(name, pattern) for part in parts}
