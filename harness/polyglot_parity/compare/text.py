"""Values as text that keeps different values apart."""

import json
import re
import unicodedata
from collections.abc import Sequence

import pyarrow as pa

# Text that a reader could take for another value, or not see at all.
_MISTAKABLE = re.compile(r'(null|nan|-?inf|true|false|)\Z|["\s]|.*\s\Z', re.DOTALL)


def cell_text(value: object) -> str:
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str):
        invisible = not value.isprintable() or not unicodedata.is_normalized("NFC", value)
        if invisible or _MISTAKABLE.match(value):
            return json.dumps(value, ensure_ascii=invisible)
    return str(value)


def scalar_text(scalar: pa.Scalar) -> str:
    if not scalar.is_valid:
        return "null"
    if isinstance(scalar, pa.DictionaryScalar | pa.ExtensionScalar):
        return scalar_text(scalar.value)
    if isinstance(scalar, pa.StructScalar):
        return "{" + ", ".join(f"{name}: {scalar_text(field)}" for name, field in scalar.items()) + "}"
    if isinstance(scalar, pa.ListScalar):
        return "[" + ", ".join(map(scalar_text, scalar.values)) + "]"
    if isinstance(scalar, pa.StringScalar):  # Parquet does not promise UTF-8
        return cell_text(scalar.as_buffer().to_pybytes().decode(errors="surrogateescape"))
    if pa.types.is_temporal(scalar.type):  # Python's own types stop at microseconds
        scalar = scalar.cast(pa.string())
    return cell_text(scalar.as_py())


def key_text(keys: Sequence[pa.Array], row: int) -> tuple[str, ...]:
    """What names a row: its key or, without one, its number from 1."""
    return tuple(scalar_text(key[row]) for key in keys) or (str(row + 1),)
