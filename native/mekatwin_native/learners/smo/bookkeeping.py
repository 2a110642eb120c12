"""What a step of the solver changes besides two multipliers, and the similarities that it needs for that."""

from mekatwin_native.compiling import inner_step, signed
from mekatwin_native.learners.smo.free import CAPACITY, NONE, USED, Free, claim_line, insert, remove
from mekatwin_native.learners.smo.gram import Gram, products
from mekatwin_native.learners.smo.machine import Machine, Support, add_row, similarity_of, update_support
from mekatwin_native.learners.smo.similarity import may_waver


@inner_step
def assign(
    machine: Machine,
    gram: Gram,
    support: Support | None,
    free: Free,
    row: int,
    multiplier: float,
    by: float,
    error: float,
) -> None:
    """Give a row its new multiplier, which adds `by` times the row to the machine."""
    if support is None:
        add_row(gram.table, machine.rows[row], by, machine.weights)
    else:
        update_support(support, row, machine.multipliers[row] > 0, multiplier > 0)
    machine.multipliers[row] = multiplier
    is_free = 0 < multiplier < machine.caps[row]
    if is_free and free.slot[row] == NONE:
        insert(free, row, machine.rows[row])
        free.errors[free.slot[row]] = error
    elif not is_free and free.slot[row] != NONE:
        remove(free, row)


@inner_step
def lines_of(
    machine: Machine,
    gram: Gram,
    support: Support | None,
    free: Free,
    rows: tuple[int, int],
    old_slots: tuple[int, int],
    between: tuple[float, float, float],
) -> tuple[int, int]:
    """Where in `free.lines` two rows' similarities to the free rows begin."""
    if support is not None:  # noqa: SIM102 - Numba drops a branch only for a test of None by itself.
        if may_waver(support.similarity, len(machine.rows)):
            return _ask_as_weka(machine, gram, support, free, rows, between)
    earlier = line = signed(NONE)
    for which in range(2):
        row, earlier, used = rows[which], line, free.counts[USED]
        line, first = claim_line(free, max(free.slot[row], old_slots[which]), earlier)
        if support is None:
            products(
                gram, machine.rows[row], free.table_row[first:used], free.lines[line + first :], free.copy
            )
        else:
            for slot in range(first, used):
                other = free.member[slot]
                if other != NONE:
                    free.lines[line + slot] = similarity_of(machine, gram, support, row, other)
    return earlier, line


@inner_step
def _ask_as_weka(
    machine: Machine,
    gram: Gram,
    support: Support,
    free: Free,
    rows: tuple[int, int],
    between: tuple[float, float, float],
) -> tuple[int, int]:
    """Keep nothing, and put the same questions to Weka's cache in the same order."""
    (k11, k12, k22), second = between, free.counts[CAPACITY]
    for slot in range(free.counts[USED] - 1, -1, -1):
        other = free.member[slot]
        if other in rows:
            free.lines[slot], free.lines[second + slot] = (k11, k12) if other == rows[0] else (k12, k22)
        elif other != NONE:
            for which in range(2):
                free.lines[which * second + slot] = similarity_of(machine, gram, support, rows[which], other)
    return 0, second
