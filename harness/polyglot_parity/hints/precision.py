"""Hints where one side has lost digits."""

import numpy as np

from polyglot_parity.arrays import Floats
from polyglot_parity.hints.cause import Cause, Numbers

MOST_DIGITS = 13


def lost_digits(n: Numbers) -> Cause | None:
    magnitude = np.floor(np.log10(np.abs(np.where(n.b == 0, 1, n.b))))
    for unit_name, offset, start in ("decimals", 0.0, 0), ("significant digits", magnitude + 1, 3):
        for digits in range(start, MOST_DIGITS):
            unit = np.broadcast_to(10.0 ** (offset - digits), n.b.shape)
            if not _on_grid(n.b, unit):
                continue
            if _on_grid(n.a, unit) or not n.b.any():
                break
            slack = n.allowed + unit * 1e-6
            shortfall = (n.a - n.b) * np.sign(n.a)
            rounded = np.all(np.abs(shortfall) <= unit / 2 + slack)
            if rounded or np.all((shortfall >= -slack) & (shortfall < unit + slack)):
                how = "rounded" if rounded else "truncated"
                evidence = f"every value in {n.b_name} is that in {n.a_name} {how} to {digits} {unit_name}"
                return Cause(how, evidence, "write floats in full: repr in Python, to_s in Ruby, or %.17g")
            break
    return None


def single_precision(n: Numbers) -> Cause | None:
    close = np.all(np.abs(n.a - n.b) <= 1e-4 * np.abs(n.a).max() + n.allowed)
    if not (close and _single(n.b[n.differs]) and not _single(n.a[n.differs])):
        return None
    evidence = f"every differing value in {n.b_name} is a float32 near that in {n.a_name}: single precision"
    return Cause("single precision", evidence, "compute and write in float64 (Numo::DFloat)")


def _single(values: Floats) -> bool:
    """Whether these are float32 values, widened or written with the few digits that a float32 needs."""
    narrow = values.astype(np.float32)
    if np.array_equal(narrow, values):
        return True
    sample = slice(1000)
    as_text = np.array_equal(narrow[sample].astype(str).astype(float), values[sample])
    return as_text and not _on_grid(values, 10.0 ** (np.floor(np.log10(np.abs(values) + 1e-300)) - 5))


def half_up(n: Numbers, witnesses: list[Floats]) -> Cause | None:
    """`a` rounds half to even. `witnesses` are the table's other columns, which may hold the ties."""
    unit = next((10.0**-d for d in range(7) if _on_grid(n.a, 10.0**-d) and _on_grid(n.b, 10.0**-d)), None)
    if unit is None:
        return None
    even, away = np.rint(n.a[n.differs] / unit), np.rint(n.b[n.differs] / unit)
    upward = np.all(np.abs(away) - np.abs(even) == 1) or np.all(away - even == 1)
    ties = (even + away) / 2 * unit
    seen = any(np.allclose(column[n.differs], ties, rtol=1e-9, atol=0) for column in witnesses)
    # One cell in four that is off by one looks like this by chance.
    if not (upward and np.all(even % 2 == 0) and (seen or len(even) >= 3)):
        return None
    evidence = (
        f"each differing value is even in {n.a_name} and one step further in {n.b_name}, as from a tie "
    )
    evidence += f"such as {ties[0]:.12g}: {n.b_name} rounds half up, {n.a_name} half to even"
    return Cause("half-up", evidence, "Ruby's round(half: :even), or Numo's rint, matches Python's round")


def _on_grid(values: Floats, unit: Floats | float) -> bool:
    steps = values / unit
    return bool(
        np.all(np.abs(steps - np.rint(steps)) <= 4e-16 * np.abs(steps)) and np.all(np.abs(steps) < 1e14)
    )
