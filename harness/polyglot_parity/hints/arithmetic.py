"""Hints where one side's numbers are a simple function of the other's."""

import numpy as np

from polyglot_parity.hints.cause import Cause, Numbers


def flipped_sign(n: Numbers) -> Cause | None:
    if not n.fits(-n.a):
        return None
    evidence = f"every value in {n.b_name} is that in {n.a_name} with its sign flipped"
    return Cause("sign", evidence, "check which class counts as positive, and the order of a subtraction")


def other_class(n: Numbers) -> Cause | None:
    if not (np.all((n.a >= 0) & (n.a <= 1)) and n.fits(1 - n.a)):
        return None
    evidence = f"every value in {n.b_name} is 1 minus that in {n.a_name}: the other class's probability"
    return Cause("other class", evidence, "look the class up in the model's classes before taking its column")


def logit(n: Numbers) -> Cause | None:
    # Tested as a sigmoid, which shrinks noise where the logit would magnify it.
    if not n.swapped().fits(1 / (1 + np.exp(-n.b))):
        return None
    evidence = (
        f"every value in {n.b_name} is log(p / (1 - p)) of that in {n.a_name}: a logit for a probability"
    )
    return Cause("logit", evidence, "take the predicted probability, not the decision function")


def variance(n: Numbers) -> Cause | None:
    if not (np.all(n.a >= 0) and n.fits(n.a**2, 2 * n.a)):
        return None
    evidence = f"every value in {n.b_name} is the square of that in {n.a_name}: a variance for a deviation"
    return Cause("variance", evidence, "take the square root on both sides, or on neither")


def ddof(n: Numbers) -> Cause | None:
    largest = np.argmax(n.a)
    ratio = n.b[largest] / n.a[largest]
    if n.whole or np.any(n.a < 0) or not 0 < ratio < 1:
        return None
    # Any factor such as 0.9 is (n-1)/n for some n, so only a variance by name is read that way.
    for power in (1, 2) if "var" in n.column.lower() else (2,):
        rows = np.rint(1 / (1 - ratio**power))
        factor = ((rows - 1) / rows) ** (1 / power)
        # It must sit on that n, and not merely between two large ones.
        if rows > 1 and abs(ratio - factor) < 1e-3 / rows**2 and n.fits(n.a * factor):
            shown = f"sqrt({rows - 1:.0f}/{rows:.0f})" if power == 2 else f"{rows - 1:.0f}/{rows:.0f}"
            evidence = f"every value in {n.b_name} is that in {n.a_name} x {shown}: "
            evidence += f"{n.b_name} divides by n, {n.a_name} by n-1 (ddof)"
            return Cause(
                "ddof", evidence, "set ddof alike: scikit-learn and numpy use 0; Rumale, Numo and pandas, 1"
            )
    return None


def constant_factor(n: Numbers) -> Cause | None:
    largest = np.argmax(np.abs(n.a))
    factor = n.b[largest] / n.a[largest]
    if not (_pins_a_line(n) and factor != 0 and n.fits(n.a * factor, abs(factor))):
        return None
    evidence = f"every value in {n.b_name} is that in {n.a_name} x {factor:.12g}: a constant factor"
    return Cause("factor", evidence, "look for a unit, a percentage, or a sum taken for a mean")


def constant_offset(n: Numbers) -> Cause | None:
    offset = float(np.median(n.b - n.a))
    if not (_pins_a_line(n) and n.fits(n.a + offset)):
        return None
    evidence = (
        f"every value in {n.b_name} is that in {n.a_name} {'+' if offset > 0 else '-'} {abs(offset):.9g}"
    )
    return Cause(
        "offset",
        f"{evidence}: a constant offset",
        "look for an intercept, a centring, or counting from 0 or 1",
    )


def _pins_a_line(n: Numbers) -> bool:
    """Any factor or offset fits one value, and nearly any fits gaps that barely exceed the tolerance."""
    distinct = len(np.unique(n.a[n.differs])) > 1
    return distinct and bool(np.max(np.abs(n.a - n.b) - 10 * n.allowed) > 0)
