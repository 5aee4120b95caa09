"""Run one pipeline in several languages, and fail when they drift apart."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from polyglot_parity.api import (
        ParityError,
        Report,
        UsageError,
        as_text,
        assert_tables_match,
        audit,
        check,
    )

__all__ = ["ParityError", "Report", "UsageError", "as_text", "assert_tables_match", "audit", "check"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # On first use only: the command line and every pytest run import this package.
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from polyglot_parity import api

        return getattr(api, name)
