"""Java's trees beside a port's."""

from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import zip_longest

from mekatwin.parity.core.wording import capitalised, counted

SHOWN_TREES = 3
_MOST_CANDIDATES = 50

Tree = tuple[str, ...]


def compare_trees(
    java_texts: list[str], port_texts: list[str], owners: tuple[str, str] = ("Java", "the port")
) -> Iterator[str]:
    """Paragraphs on the trees that only one side has. The order of training does not count."""
    java, port = ([_lines(text) for text in texts] for texts in (java_texts, port_texts))
    only_java, only_port = _surplus(java, port), _surplus(port, java)
    totals = f"{capitalised(owners[0])} has {counted(len(java), 'tree')} and {owners[1]} {len(port):,}"
    if not (only_java or only_port):
        yield f"{totals}. They print the same, so look at how they are combined into scores."
        return
    yield f"{totals}, with {len(java) - len(only_java):,} in common."
    for _ in range(min(SHOWN_TREES, max(len(only_java), len(only_port)))):
        left = only_java.pop(0) if only_java else None
        right = _likest(java[left] if left is not None else (), port, only_port)
        if right is not None:
            only_port.remove(right)
        yield _side_by_side(_titled(owners[0], java, left), _titled(owners[1], port, right))


def _lines(text: str) -> Tree:
    return tuple(line.rstrip() for line in text.strip().splitlines())


def _surplus(trees: list[Tree], others: list[Tree]) -> list[int]:
    """The positions of the trees that have no equal among the others, each of which serves once."""
    unused, surplus = Counter(others), []
    for position, tree in enumerate(trees):
        unused[tree] -= 1
        if unused[tree] < 0:
            surplus.append(position)
    return surplus


def _likest(tree: Tree, trees: list[Tree], candidates: list[int]) -> int | None:
    def likeness(position: int) -> float:
        return SequenceMatcher(None, " ".join(tree).split(), " ".join(trees[position]).split()).ratio()

    return max(candidates[:_MOST_CANDIDATES], key=likeness, default=None)


def _titled(owner: str, trees: list[Tree], position: int | None) -> Tree:
    return ("(no such tree)",) if position is None else (f"{owner}'s tree {position}", *trees[position])


def _side_by_side(left: Tree, right: Tree) -> str:
    """Equal lines are level with each other, and ! marks the others."""
    width = max(map(len, left))
    rows = [(left[0], " ", right[0])]
    for change, *edges in SequenceMatcher(None, left[1:], right[1:], autojunk=False).get_opcodes():
        lines = zip_longest(left[1:][slice(*edges[:2])], right[1:][slice(*edges[2:])], fillvalue="")
        rows += [(ours, " " if change == "equal" else "!", theirs) for ours, theirs in lines]
    return "\n".join(f"{ours:{width}}  {mark}  {theirs}".rstrip() for ours, mark, theirs in rows)
