"""The result model itself."""

import msgspec

from polyglot_parity.model.report import Report


def render(report: Report) -> str:
    return msgspec.json.encode(report).decode() + "\n"
