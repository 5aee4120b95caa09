"""The whole corpus."""

from . import afterwards, awkward, choices, neighbours, statistics
from .corpus import CORPUS, Entry

__all__ = ["CORPUS", "afterwards", "awkward", "choices", "neighbours", "statistics"]

ON_RUMALE = {
    "Statistics from all rows": ["standard_scaler", "min_max_scaler", "label_encoder"],
    "Fitting at prediction time": ["fit_transform"],
    "Choices on the holdout": ["threshold", "reg_param"],
}
CORPUS |= {f"rumale_{name}": Entry(kind, None, {}) for kind, names in ON_RUMALE.items() for name in names}
