"""Hints where one side's numbers are a simple function of the other's."""

import re
from collections.abc import Callable

import numpy as np

from polyglot_parity.hints.cause import Cause, Numbers, digit_unit, on_grid

DDOF_FIX = "set ddof alike: scikit-learn and numpy use 0; Rumale, Numo and pandas, 1"


def flipped_sign(n: Numbers) -> Cause | None:
    if not n.fits(-n.a):
        return None
    fix = "check which class counts as positive, and the order of a subtraction"
    return n.cause("sign", "{} with its sign flipped", fix)


def other_class(n: Numbers) -> Cause | None:
    if not (np.all((n.a >= 0) & (n.a <= 1)) and n.fits(1 - n.a) and (n.varied or not n.whole)):
        return None
    fix = "look the class up in the model's classes before taking its column"
    return n.cause("other class", "1 minus {}: the other class's probability", fix)


def logit(n: Numbers) -> Cause | None:
    # Tested as a sigmoid, which shrinks noise where the logit would magnify it.
    if n.whole or not n.swapped().fits(1 / (1 + np.exp(-n.b))):
        return None
    fix = "take the predicted probability, not the decision function"
    return n.cause("logit", "log(p / (1 - p)) of {}: a logit for a probability", fix)


def variance(n: Numbers) -> Cause | None:
    by_chance = n.whole and np.all(n.a[n.differs] == 2)
    if by_chance or np.any(n.a[n.differs] < 0) or not n.fits(n.a**2, 2 * n.a):
        return None
    fix = "take the square root on both sides, or on neither"
    return n.cause("variance", "the square of {}: a variance for a deviation", fix)


def ddof(n: Numbers) -> Cause | None:
    ratio = _ratio(n)
    if not 0 < ratio < 1:
        return None
    # A factor such as 0.9 is (n-1)/n too, so only a variance by name is read that way.
    for power in (1, 2) if "var" in n.column.lower() else (2,):
        rows = np.rint(1 / (1 - ratio**power))
        factor = ((rows - 1) / rows) ** (1 / power)
        # It must sit on that n, and not merely between two large ones.
        if 1 < rows <= 1e6 and abs(ratio - factor) < 1e-3 / rows**2 and n.fits(n.a * factor):
            shown = f"sqrt({rows - 1:.0f}/{rows:.0f})" if power == 2 else f"{rows - 1:.0f}/{rows:.0f}"
            # A standardised value is divided by the deviation, so there the smaller one has the n-1.
            scaled = np.any(n.a < 0) or re.search(r"scaled|standardi|^z(_|score|$)", n.column.lower())
            by_n, by_fewer = (n.a_name, n.b_name) if scaled else (n.b_name, n.a_name)
            return n.cause("ddof", f"{{}} x {shown}: {by_n} divides by n, {by_fewer} by n-1 (ddof)", DDOF_FIX)
    return None


def constant_factor(n: Numbers) -> Cause | None:
    factor = _ratio(n)
    if not (np.isfinite(factor) and factor != 0):
        return None

    def fits(factor: float) -> bool:
        return n.fits(n.a * factor, abs(factor))

    power_of_ten = n.exceeds(1000) and fits(10 ** np.rint(np.log10(abs(factor))))
    if not (power_of_ten or _pinned(n, factor, fits) or _pinned(n, 1 / factor, lambda d: fits(1 / d))):
        return None
    fix = "look for a unit, a percentage, or a sum taken for a mean"
    return n.cause("factor", f"{{}} x {factor:.9g}: a constant factor", fix)


def constant_offset(n: Numbers) -> Cause | None:
    offset = float(np.median((n.b - n.a)[n.differs]))
    if not _pinned(n, offset, lambda offset: n.fits(n.a + offset)):
        return None
    fix = "look for an intercept, a centring, or counting from 0 or 1"
    return n.cause("offset", f"{{}} {'+' if offset > 0 else '-'} {abs(offset):.9g}: a constant offset", fix)


def _ratio(n: Numbers) -> float:
    largest = np.argmax(np.abs(n.a) * n.differs)
    return float(n.b[largest] / n.a[largest])


def _pinned(n: Numbers, constant: float, fits: Callable[[float], bool]) -> bool:
    """Some constant fits any one value. That one counts only if it is far rounder than the value."""
    if n.varied:
        return n.exceeds(10) and fits(constant)
    value = n.a[n.differs]
    return any(
        n.exceeds(10 ** (digits + 2))
        and not on_grid(value, digit_unit(value, digits + 1))
        and fits(float(f"{constant:.{digits}g}"))
        for digits in (1, 2, 3)
    )
