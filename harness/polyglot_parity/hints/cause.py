"""What a hint is, and what it is drawn from."""

import numpy as np
from msgspec import Struct, structs

from polyglot_parity.arrays import Floats, Mask

ROUNDING_NOISE = 1e-12


class Cause(Struct, frozen=True):
    kind: str
    evidence: str
    fix: str


class Numbers(Struct, frozen=True):
    """One numeric column on two sides, row for row. A hint tries to derive `b` from `a`."""

    column: str
    a_name: str
    b_name: str
    a: Floats
    b: Floats
    allowed: Floats
    differs: Mask

    def swapped(self) -> "Numbers":
        return structs.replace(self, a_name=self.b_name, b_name=self.a_name, a=self.b, b=self.a)

    @property
    def whole(self) -> bool:
        """Small whole numbers fit many a formula by chance."""
        return on_grid(self.a[self.differs], 1) and on_grid(self.b[self.differs], 1)

    @property
    def varied(self) -> bool:
        return len(np.unique(self.a[self.differs])) > 1

    @property
    def noise(self) -> Floats:
        return np.asarray(ROUNDING_NOISE * np.maximum(np.abs(self.a), np.abs(self.b)))

    def exceeds(self, times: float) -> bool:
        """Whether some gap is that many times the tolerance. Nearly anything fits one that is barely over."""
        return bool(np.any(np.abs(self.a - self.b) > times * (self.allowed + self.noise)))

    def fits(self, predicted: Floats, slope: Floats | float = 1.0) -> bool:
        """Whether `b` is the prediction. `slope` magnifies a's noise.

        The rows that agree must fit too, unless those that differ could hardly do so by chance.
        """
        fitting = np.abs(predicted - self.b) <= self.allowed * np.maximum(1, slope) + self.noise
        return bool(np.all(fitting[self.differs] if self.exceeds(100) and not self.whole else fitting))

    def cause(self, kind: str, relation: str, fix: str) -> Cause:
        """`relation` has {} where the other side's value goes."""
        which = "every value" if self.differs.all() else "every differing value"
        return Cause(kind, f"{which} in {self.b_name} is {relation.format(f'that in {self.a_name}')}", fix)


def on_grid(values: Floats, unit: Floats | float) -> bool:
    """Whether all are multiples of the unit, as far as a float can tell."""
    steps = np.abs(values / unit)
    return bool(np.all(np.abs(steps - np.rint(steps)) <= 4e-16 * steps) and np.all(steps < 1e14))


def digit_unit(values: Floats, digits: int) -> Floats:
    """The place value of each number's last digit, if it had that many significant ones."""
    return np.asarray(10.0 ** (np.floor(np.log10(np.abs(np.where(values == 0, 1, values)))) + 1 - digits))
