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
    whole: bool  # declared as integers

    def swapped(self) -> "Numbers":
        return structs.replace(self, a_name=self.b_name, b_name=self.a_name, a=self.b, b=self.a)

    def fits(self, predicted: Floats, slope: Floats | float = 1.0) -> bool:
        """Whether `b` is the prediction in every row, the agreeing ones too. `slope` magnifies a's noise."""
        slack = self.allowed * np.maximum(1, slope) + ROUNDING_NOISE * np.maximum(
            np.abs(self.a), np.abs(self.b)
        )
        return bool(np.all(np.abs(predicted - self.b) <= slack))
