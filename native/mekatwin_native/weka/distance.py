"""What one column adds to Weka's squared Euclidean distance (`weka.core.NormalizableDistance`)."""

from mekatwin_native.compiling import inner_step


@inner_step
def normalised(value: float, low: float, width: float) -> float:
    """The value's position in its column's range, from 0 to 1. A constant column gives 0."""
    return 0.0 if width == 0 else (value - low) / width


@inner_step
def nominal_term(one: float, other: float) -> float:
    """A missing value, which is NaN, differs from every value."""
    return 1.0 * (one != other)


@inner_step
def numeric_term(one: float, other: float, lacks_one: bool, lacks_other: bool) -> float:
    """For normalised values. A missing one is as far from the other as it could be.

    NaN cannot mark it, since a known value is normalised to NaN where its column has no range.
    """
    if lacks_one:
        difference = 1.0 if lacks_other else _to_far_end(other)
    else:
        difference = _to_far_end(one) if lacks_other else one - other
    return difference * difference


@inner_step
def _to_far_end(value: float) -> float:
    return 1.0 - value if value < 0.5 else value
