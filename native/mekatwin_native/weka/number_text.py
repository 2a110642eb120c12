"""A number as Weka prints it in a row (`Utils.doubleToString`): six decimals at most, a half rounded up."""

import math
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

_SIXTH_DECIMAL = Decimal("1e-6")
_ROOMY = Context(prec=400, rounding=ROUND_HALF_UP)
# Java rounds a number's shortest digits. Below this they round as its exact value does.
ROUNDS_EXACTLY_BELOW = 1e8
# It lies just under a half, but `DigitList` sees the digits "50", and takes the 0 for something more.
ROUNDS_UP_WRONGLY = 5e-7


def number_text(value: float) -> str:
    size = abs(value)
    digits = _shortest_digits(size) if size >= ROUNDS_EXACTLY_BELOW else Decimal(size)
    if size == ROUNDS_UP_WRONGLY:
        digits = _SIXTH_DECIMAL
    elif digits.as_tuple().exponent == -7 and digits.as_tuple().digits[-1] == 5:
        digits = Decimal(size)  # Java knows on which side of that half the number lies.
    text = f"{digits.quantize(_SIXTH_DECIMAL, context=_ROOMY):f}".rstrip("0").rstrip(".")
    return "-" + text if math.copysign(1, value) < 0 else text


def _shortest_digits(size: float) -> Decimal:
    """The digits of `FloatingDecimal`, which from 2**53 on are not always the shortest."""
    if size < 2**53:
        return Decimal(repr(size))
    whole = int(size)
    if whole < 2**63:
        unit = 10 ** (len(str(1 << max(whole.bit_length() - 55, 0))) - 1)
        return Decimal((whole + unit // 2) // unit * unit)
    reach = Fraction(math.ulp(size)) / (2 if whole & (whole - 1) else 4)
    unit = 10 ** (len(str(whole)) - 2)
    while reach <= whole % unit <= unit - reach:
        unit //= 10
    leading, rest = divmod(whole, unit)
    return Decimal((leading + (2 * rest > unit or (2 * rest == unit and leading % 2))) * unit)
