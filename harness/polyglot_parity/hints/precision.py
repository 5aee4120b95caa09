"""Hints where one side has lost digits, or rounds in another way."""

import numpy as np

from polyglot_parity.arrays import Floats
from polyglot_parity.hints.cause import Cause, Numbers, digit_unit, on_grid
from polyglot_parity.wording import count

MOST_DIGITS = 13


def lost_digits(n: Numbers) -> Cause | None:
    if not n.b.any():
        return None
    shortfall = (n.a - n.b) * np.sign(n.a)
    for noun, start in ("decimal", 0), ("significant digit", 2):
        units = (
            (digits, 10.0**-digits if noun == "decimal" else digit_unit(n.b, digits))
            for digits in range(start, MOST_DIGITS)
        )
        digits, unit = next(((d, u) for d, u in units if on_grid(n.b, u)), (None, 1.0))
        # Values that were all but on the grid differ by noise, and not by rounding.
        if digits is None or np.all(np.abs(shortfall) < unit * 1e-4):
            continue
        slack = np.minimum(n.allowed, unit / 10) + unit * 1e-6
        rounded = np.all(np.abs(shortfall) <= unit / 2 + slack)
        if not on_grid(n.a, unit) and (rounded or np.all((shortfall >= -slack) & (shortfall < unit + slack))):
            how = "rounded" if rounded else "truncated"
            fix = "write floats in full: repr in Python, to_s in Ruby, or %.17g"
            return n.cause(how, f"{{}} {how} to {count(digits, noun)}", fix)
    return None


def single_precision(n: Numbers) -> Cause | None:
    a, b = n.a[n.differs], n.b[n.differs]
    close = np.all(np.abs(a - b) <= 1e-5 * np.abs(n.a).max())
    # A short number such as 0.5 is a float32 by chance, unless it is exactly what the other becomes.
    telling = np.array_equal(a.astype(np.float32), b) or not on_grid(b, digit_unit(b, 6))
    if not (close and telling and _single(b) and not np.array_equal(a.astype(np.float32), a)):
        return None
    fix = "compute and write in float64 (Numo::DFloat)"
    return n.cause("single precision", "a float32 near {}: single precision", fix)


def _single(values: Floats) -> bool:
    """Whether these are float32 values, widened or written with the few digits that a float32 needs."""
    narrow, sample = values.astype(np.float32), slice(1000)
    as_text = narrow[sample].astype(str).astype(float)
    return np.array_equal(narrow, values) or np.array_equal(as_text, values[sample])


def last_digits(n: Numbers) -> Cause | None:
    if n.whole or n.exceeds(1) or np.any(n.allowed > n.noise):
        return None
    fix = "declare a tolerance such as rel = 1e-11: another order of arithmetic moves the last digits"
    return n.cause("noise", "{} to about 12 significant digits: floating-point noise", fix)


def half_up(n: Numbers, witnesses: list[Floats]) -> Cause | None:
    """`a` rounds half to even. `witnesses` are the table's other columns, which may hold the ties."""
    unit = next((10.0**-d for d in range(7) if on_grid(n.a, 10.0**-d) and on_grid(n.b, 10.0**-d)), None)
    if unit is None:
        return None
    even, away = np.rint(n.a[n.differs] / unit), np.rint(n.b[n.differs] / unit)
    upward = np.all(np.abs(away) - np.abs(even) == 1) or np.all(away - even == 1)
    ties = (even + away) / 2 * unit
    seen = any(np.allclose(column[n.differs], ties, rtol=1e-9, atol=0) for column in witnesses)
    # One cell in four that is off by one looks like this by chance.
    enough = len(even) > 2 or (len(even) == 2 and not n.differs.all()) or "round" in n.column.lower()
    # Python rounds 2.675 down to an odd 2.67, as the float is a little short of the tie.
    if not (upward and ((np.all(even % 2 == 0) and (seen or enough)) or (seen and unit < 1))):
        return None
    relation = f"one step beyond {{}}, as from a tie such as {ties[0]:.12g}: "
    relation += f"{n.b_name} rounds half up, {n.a_name} half to even"
    return n.cause("half-up", relation, "Ruby's round(half: :even), or Numo's rint, matches Python's round")
