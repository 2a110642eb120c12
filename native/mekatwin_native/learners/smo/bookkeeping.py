"""Updating the solver's state after a step, and fetching the kernel values that the update needs."""

from mekatwin_native.compiling import inner_step, signed
from mekatwin_native.learners.smo.free import CAPACITY, NONE, USED, FreeSet, claim_line, insert, remove
from mekatwin_native.learners.smo.gram import Gram, products
from mekatwin_native.learners.smo.machine import Machine, Support, add_row, kernel_value, update_support
from mekatwin_native.learners.smo.svm_kernel import may_waver


@inner_step
def assign(
    machine: Machine,
    gram: Gram,
    support: Support | None,
    free: FreeSet,
    row: int,
    multiplier: float,
    by: float,
    error: float,
) -> None:
    """Set a row's multiplier, and update the weights or support vectors, and the free set.

    `by` is the change of the multiplier, times the row's sign.
    """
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
    free: FreeSet,
    rows: tuple[int, int],
    old_slots: tuple[int, int],
    between: tuple[float, float, float],
) -> tuple[int, int]:
    """Compute two rows' kernel values with all free rows, and return their offsets in `free.lines`."""
    if support is not None:  # noqa: SIM102 - Numba drops a branch only for a test of None by itself.
        if may_waver(support.svm_kernel, len(machine.rows)):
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
                    free.lines[line + slot] = kernel_value(machine, gram, support, row, other)
    return earlier, line


@inner_step
def _ask_as_weka(
    machine: Machine,
    gram: Gram,
    support: Support,
    free: FreeSet,
    rows: tuple[int, int],
    between: tuple[float, float, float],
) -> tuple[int, int]:
    """Bypass our own cache, and look up Weka's kernel cache with the same pairs in the same order as Weka."""
    (k11, k12, k22), second = between, free.counts[CAPACITY]
    for slot in range(free.counts[USED] - 1, -1, -1):
        other = free.member[slot]
        if other in rows:
            free.lines[slot], free.lines[second + slot] = (k11, k12) if other == rows[0] else (k12, k22)
        elif other != NONE:
            for which in range(2):
                free.lines[which * second + slot] = kernel_value(machine, gram, support, rows[which], other)
    return 0, second
