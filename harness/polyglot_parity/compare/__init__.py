"""The one comparator, and the rules that a table must meet by itself."""

from polyglot_parity.compare.cells import allowance
from polyglot_parity.compare.comparator import align, compare
from polyglot_parity.compare.rules import violations
from polyglot_parity.compare.text import cell_text

__all__ = ["align", "allowance", "cell_text", "compare", "violations"]
