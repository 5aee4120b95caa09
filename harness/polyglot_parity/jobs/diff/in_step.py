"""Compares two files whose keys match row for row, holding only a few pieces of them at a time."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa

from polyglot_parity.compare.pairing import by_position, same_keys
from polyglot_parity.compare.tally import Tally
from polyglot_parity.compare.text import key_text
from polyglot_parity.jobs.diff.parquet_source import Batches, ParquetSource
from polyglot_parity.jobs.diff.plan import Labels, Plan, in_parallel
from polyglot_parity.model.diff import TableDiff

SPAN_ROWS = 1 << 19  # the least that is worth a task of its own


class _OutOfStepError(Exception):
    """The keys do not match row for row."""


def compare_in_step(plan: Plan) -> TableDiff | None:
    """None where the keys turn out not to match row for row."""
    labels: Labels = {}
    try:
        if isinstance(plan.left, ParquetSource) and isinstance(plan.right, ParquetSource):
            tallies, sizes = _by_column(plan, plan.left, plan.right), [plan.left.rows, plan.right.rows]
        else:
            streams = _ahead(plan.left.batches(plan.types)), _ahead(plan.right.batches(plan.types))
            tallies, sizes = _walk(plan, list(plan.types), *streams, 0, labels)
    except _OutOfStepError:
        return None
    pairing = by_position(sizes[0], sizes[1], plan.worst)
    return plan.result(tallies, labels, sizes, len(pairing.left), pairing.unpaired)


def _by_column(plan: Plan, left: ParquetSource, right: ParquetSource) -> list[Tally]:
    if plan.key and left.rows != right.rows:
        raise _OutOfStepError

    def work(task: tuple[str, tuple[range, range]]) -> list[Tally]:
        name, (ours, theirs) = task
        if ours == theirs and left.same_bytes(right, name, ours):
            return []
        types = plan.typed([name])
        return _walk(plan, [name], left.batches(types, ours), right.batches(types, theirs), ours.start, None)[
            0
        ]

    spans = _spans(left, right)
    tasks = [(name, span) for name in (*plan.key, *plan.compared) for span in spans]
    totals = {name: plan.tally(name) for name in plan.compared}
    for tallies in in_parallel(work, tasks):
        for tally in tallies:
            totals[tally.name].absorb(tally)
    return list(totals.values())


def _spans(left: ParquetSource, right: ParquetSource) -> list[tuple[range, range]]:
    """Each file's rows, cut where both start a row group."""
    spans, start = [], 0
    for edge in sorted(set(left.starts[:-1]) & set(right.starts[:-1])):
        if edge - start >= SPAN_ROWS:
            spans.append((range(start, edge), range(start, edge)))
            start = edge
    return [*spans, (range(start, left.rows), range(start, right.rows))]


def _walk(
    plan: Plan, names: Sequence[str], left: Batches, right: Batches, start: int, labels: Labels | None
) -> tuple[list[Tally], list[int]]:
    """Compare some columns from a row on. Gives their tallies, and the row at which each side ended."""
    tallies = {i: plan.tally(name) for i, name in enumerate(names) if name not in plan.key}
    key = [names.index(name) for name in plan.key if name in names]
    a, b = next(left, None), next(right, None)
    while a and b:
        rows = range(start, start + min(len(a[0]), len(b[0])))
        ours, theirs = ([column.slice(0, len(rows)) for column in side] for side in (a, b))
        if not all(same_keys(ours[i], theirs[i]) for i in key):
            raise _OutOfStepError
        for i, tally in tallies.items():
            tally.add(ours[i], theirs[i], rows, rows)
            if key and labels is not None:  # which saves reading a CSV file again
                for row in (cell.left_row for cell in tally.worst if cell.left_row in rows):
                    labels[row] = key_text([ours[part] for part in key], row - start)
        a, b, start = _rest(a, len(rows), left), _rest(b, len(rows), right), rows.stop
    if plan.key and (a or b):
        raise _OutOfStepError
    ends = [
        start + (len(held[0]) if held else 0) + sum(len(batch[0]) for batch in rest)
        for held, rest in ((a, left), (b, right))
    ]
    return list(tallies.values()), ends


def _rest(batch: list[pa.Array], used: int, following: Batches) -> list[pa.Array] | None:
    return [column.slice(used) for column in batch] if used < len(batch[0]) else next(following, None)


def _ahead(batches: Batches) -> Iterator[list[pa.Array]]:
    """The same batches, each read on another thread while the one before is in use."""
    with ThreadPoolExecutor(1) as pool:
        coming = [pool.submit(next, batches, None) for _ in range(3)]
        while batch := coming.pop(0).result():
            coming.append(pool.submit(next, batches, None))
            yield batch
