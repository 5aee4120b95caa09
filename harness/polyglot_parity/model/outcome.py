"""What an implementation is asked, and the three things that can come of it."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec import Struct

from polyglot_parity.model.project import Suite

if TYPE_CHECKING:
    import pyarrow as pa


class Input(Struct, frozen=True):
    path: Path
    content: bytes | None = None  # stands in for the file's own bytes

    def read(self) -> bytes:
        return self.path.read_bytes() if self.content is None else self.content


class Job(Struct, frozen=True):
    suite: Suite
    inputs: dict[str, Input]
    params: dict[str, Any]
    case_id: str = ""  # for the harness alone: an implementation is never told
    timeout: float = math.inf  # applies where it is shorter than the implementation's own


class Fault(NamedTuple):
    code: str
    line: int | None
    column: str | None
    message: str = ""


class Ran(Struct, frozen=True, kw_only=True):
    fresh: bool = True  # its process had served no other job
    seconds: float = 0.0
    log: str = ""
    versions: dict[str, str] = {}


class Answered(Ran, frozen=True):
    tables: dict[str, "pa.Table"]


class Rejected(Ran, frozen=True):
    faults: tuple[Fault, ...]

    @property
    def codes(self) -> list[str]:
        return sorted({fault.code for fault in self.faults})


class Crashed(Ran, frozen=True):
    kind: str  # "start", "crash", "timeout" or "output"
    message: str


Result = Answered | Rejected
Outcome = Answered | Rejected | Crashed
