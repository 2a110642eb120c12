"""The normal integral as `weka.core.Statistics` rounds it: by the rational approximations of Cephes.

Naive Bayes subtracts two of them. In the upper tail both are nearly 1, so their last bits are the whole
result, and a more accurate integral would give other scores.
"""

import math

from mekatwin_native.compiling import inner_step
from mekatwin_native.compiling.lanes import Lanes, any_of, spread, where
from mekatwin_native.java.exp_log import exp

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
def normal_integral(z: Lanes) -> Lanes:
    """The probability that a standard normal variable lies below `z`."""
    x = z * _ROOT_OF_HALF
    size = abs(x)
    erf = _erf(x) if any_of(size < 1) else x
    erfc = _erfc(size) if any_of(size >= 1) else x
    beyond = 0.5 * where(size < 1, 1.0 - abs(erf), erfc)
    return where(size < _ROOT_OF_HALF, 0.5 + 0.5 * erf, where(x > 0, 1.0 - beyond, beyond))


@inner_step
def _erf(x: Lanes) -> Lanes:
    """For `x` between -1 and 1."""
    return x * _polynomial(_CENTRE[0], x * x) / _polynomial(_CENTRE[1], x * x)


@inner_step
def _erfc(x: Lanes) -> Lanes:
    """For `x` from 1 on."""
    above, below = _polynomial(_SHOULDER[0], x), _polynomial(_SHOULDER[1], x)
    if any_of(x >= 8):
        above = where(x < 8, above, _polynomial(_TAIL[0], x))
        below = where(x < 8, below, _polynomial(_TAIL[1], x))
    return where(x * x > _LOG_OF_LARGEST_DOUBLE, 0.0, exp(-x * x) * above / below)


@inner_step
def _polynomial(coefficients: tuple[float, ...], x: Lanes) -> Lanes:
    value = spread(coefficients[0])
    for power in range(1, len(coefficients)):
        value = value * x + coefficients[power]
    return value
