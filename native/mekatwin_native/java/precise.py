"""Constants to 40 digits, from which the tables of exp, log and pow are computed."""

from decimal import Context, Decimal

PRECISE = Context(prec=40)
PRECISE_LN_2 = PRECISE.ln(2)


def root_of_two(step: int, n_steps: int) -> Decimal:
    """2 ** (step / n_steps)."""
    return PRECISE.exp(PRECISE.multiply(PRECISE_LN_2, PRECISE.divide(step, n_steps)))


def in_two_parts(number: Decimal, n_bits: int) -> tuple[float, float]:
    """The number rounded to so many bits after the point, and what that leaves."""
    head = round(PRECISE.multiply(number, 2**n_bits)) / 2**n_bits
    return head, float(PRECISE.subtract(number, Decimal.from_float(head)))
