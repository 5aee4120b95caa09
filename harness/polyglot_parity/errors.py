"""Exit codes, and the errors that reach the user as a message instead of a traceback."""

from enum import IntEnum


class Exit(IntEnum):
    VERIFIED = 0
    FINDING = 1
    USAGE = 2
    UNVERIFIED = 3


class ParityError(Exception):
    """Something could not be verified. The message names the file, the place and the fix."""

    exit_code = Exit.UNVERIFIED


class UsageError(ParityError):
    """The command line or the configuration is wrong."""

    exit_code = Exit.USAGE


class TableError(ParityError):
    """A file cannot be read as a table."""
