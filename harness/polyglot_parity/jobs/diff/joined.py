"""Compares two files whose rows are in different orders, holding their keys and a few columns in memory."""

import os
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from polyglot_parity.arrays import whole
from polyglot_parity.compare.pairing import by_key, pick
from polyglot_parity.compare.tally import BLOCK, Tally
from polyglot_parity.compare.text import key_text
from polyglot_parity.jobs.diff.csv_source import BLOCK_BYTES, CsvSource
from polyglot_parity.jobs.diff.plan import THREADS, Plan, Source, Types, in_parallel
from polyglot_parity.model.diff import TableDiff

PAIRING_BYTES = 60  # for each row of either file
_LARGE = {pa.string(): pa.large_string(), pa.binary(): pa.large_binary()}
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def compare_joined(plan: Plan) -> TableDiff:
    def load_first(side: Source) -> dict[str, pa.Array]:
        return _load(side, plan.types if isinstance(side, CsvSource) else plan.typed(plan.key))

    left, right = in_parallel(load_first, (plan.left, plan.right))
    left_key, right_key = [left[name] for name in plan.key], [right[name] for name in plan.key]
    pairing = by_key(left_key, right_key, plan.worst)

    def work(name: str) -> Tally:
        a = (left if name in left else _load(plan.left, plan.typed([name])))[name]
        b = (right if name in right else _load(plan.right, plan.typed([name])))[name]
        tally = plan.tally(name)
        for start in range(0, len(pairing.left), BLOCK):
            ours, theirs = pairing.left[start : start + BLOCK], pairing.right[start : start + BLOCK]
            tally.add(pick(a, ours), pick(b, theirs), ours, theirs)
        return tally

    tallies = in_parallel(work, plan.compared)
    labels = {cell.left_row: key_text(left_key, cell.left_row) for tally in tallies for cell in tally.worst}
    sizes = len(left_key[0]), len(right_key[0])
    return plan.result(tallies, labels, sizes, len(pairing.left), pairing.unpaired)


def memory_needed(plan: Plan) -> int:
    """An estimate in bytes, from the first rows of each file."""
    needed = 0.0
    for side in (plan.left, plan.right):
        if isinstance(side, CsvSource):
            batch = next(side.batches(plan.types), [])
            blocks = max(1, side.path.stat().st_size / BLOCK_BYTES)
            needed += blocks * sum(2 * part.nbytes + PAIRING_BYTES * len(part) / len(batch) for part in batch)
        elif side.rows:
            width = {name: side.bytes_per_row(name, type_) for name, type_ in plan.types.items()}
            widest = sorted((width[name] for name in plan.compared), reverse=True)[:THREADS]
            needed += side.rows * (
                PAIRING_BYTES + 2 * sum(width[name] for name in plan.key) + 2 * sum(widest)
            )
    return int(needed)


def default_memory() -> int:
    """Half of what the machine, or its container, has."""
    limits = []
    with suppress(AttributeError):  # Windows
        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    return min(limits, default=8_000_000_000) // 2


def _load(source: Source, types: Types) -> dict[str, pa.Array]:
    batches = list(source.batches(types))
    columns = {}
    for i, (name, type_) in enumerate(types.items()):
        pieces = pa.chunked_array([batch[i] for batch in batches], type_)
        columns[name] = whole(pieces.cast(_LARGE.get(type_, type_)))  # text may pass 2 GB
    return columns
