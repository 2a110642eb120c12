"""The normal integral as `weka.core.Statistics` rounds it: by the rational approximations of Cephes.

Naive Bayes subtracts two of them. In the upper tail both are nearly 1, so their last bits are the whole
result, and a more accurate integral would give other scores.
"""

import math

from mekatwin_native.compiling import inner_step

_ROOT_OF_HALF = math.sqrt(0.5)
_LOG_OF_LARGEST_DOUBLE = 709.782712893384

# Numerators and denominators, highest power first.
_CENTRE = (
    (9.604973739870516, 90.02601972038427, 2232.005345946843, 7003.325141128051, 55592.30130103949),
    (1.0, 33.56171416475031, 521.3579497801527, 4594.323829709801, 22629.000061389095, 49267.39426086359),
)
_SHOULDER = (
    (
        2.461969814735305e-10,
        0.5641895648310689,
        7.463210564422699,
        48.63719709856814,
        196.5208329560771,
        526.4451949954773,
        934.5285271719576,
        1027.5518868951572,
        557.5353353693994,
    ),
    (
        1.0,
        13.228195115474499,
        86.70721408859897,
        354.9377788878199,
        975.7085017432055,
        1823.9091668790973,
        2246.3376081871097,
        1656.6630919416134,
        557.5353408177277,
    ),
)
_TAIL = (
    (
        0.5641895835477551,
        1.275366707599781,
        5.019050422511805,
        6.160210979930536,
        7.4097426995044895,
        2.9788666537210022,
    ),
    (
        1.0,
        2.2605286322011726,
        9.396035249380015,
        12.048953980809666,
        17.08144507475659,
        9.608968090632859,
        3.369076451000815,
    ),
)


@inner_step
def normal_integral(z: float) -> float:
    """The probability that a standard normal variable lies below `z`."""
    x = z * _ROOT_OF_HALF
    if abs(x) < _ROOT_OF_HALF:
        return 0.5 + 0.5 * _erf(x)
    beyond = 0.5 * _erfc(abs(x))
    return 1.0 - beyond if x > 0 else beyond


@inner_step
def _erf(x: float) -> float:
    """For `x` between -1 and 1."""
    return x * _polynomial(_CENTRE[0], x * x) / _polynomial(_CENTRE[1], x * x)


@inner_step
def _erfc(x: float) -> float:
    """For a positive `x`."""
    if x < 1:
        return 1.0 - _erf(x)
    if x * x > _LOG_OF_LARGEST_DOUBLE:
        return 0.0
    bell = math.exp(-x * x)
    if x < 8:
        return bell * _polynomial(_SHOULDER[0], x) / _polynomial(_SHOULDER[1], x)
    return bell * _polynomial(_TAIL[0], x) / _polynomial(_TAIL[1], x)


@inner_step
def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    value = coefficients[0]
    for coefficient in coefficients[1:]:
        value = value * x + coefficient
    return value
