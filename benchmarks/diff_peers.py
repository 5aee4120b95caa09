"""Other tools doing the work of `diff`: `python -m benchmarks.diff_peers TOOL SHAPE FOLDER`.

Each is told whether the rows are shuffled and whether any differ, and does no more than that calls for.
Each prints, for every differing column, its count and its worst keys as JSON.
"""

import json
import sys
from pathlib import Path

from benchmarks.diff_tables import SHAPES, Shape

ABS, REL, WORST = 1e-12, 1e-9, 5


def polars_testing(shape: Shape, folder: Path) -> dict:
    import polars as pl
    from polars.testing import assert_frame_equal

    frames = [
        pl.scan_csv(path) if shape.suffix == "csv" else pl.scan_parquet(path) for path in shape.paths(folder)
    ]
    if shape.shuffled:  # quicker than check_row_order=False, which sorts by every column
        frames = [frame.sort(shape.key) for frame in frames]
    assert_frame_equal(*pl.collect_all(frames), rel_tol=REL, abs_tol=ABS)
    return {}


def duckdb_sql(shape: Shape, folder: Path, *, positional: bool) -> dict:
    import duckdb

    duckdb.execute("SET preserve_insertion_order = false; SET enable_progress_bar = false")
    left, right = (f"'{path}'" for path in shape.paths(folder))
    described = duckdb.execute(f"DESCRIBE FROM {left}").fetchall()
    measures = {}
    for name, type_, *_ in described:
        a, b = f'a."{name}"', f'b."{name}"'
        differs = f"{a} IS DISTINCT FROM {b}"
        if type_ == "DOUBLE":  # DuckDB orders NaN above every number, so the gap must be finite too
            gap = f"abs({a} - {b})"
            close = f"{gap} <= {ABS} + {REL} * greatest(abs({a}), abs({b})) AND isfinite({gap})"
            differs = f"NOT coalesce({close}, false) AND {differs}"
        measures[name] = [f"count_if({differs})", "NULL"]
        if type_ == "DOUBLE" and shape.drifted:
            measures[name][1] = f'max_by(a."{shape.key[0]}", CASE WHEN {differs} THEN {gap} END, {WORST})'
    on = " AND ".join(f'a."{name}" = b."{name}"' for name in shape.key)
    join = f"POSITIONAL JOIN {right} b" if positional else f"FULL JOIN {right} b ON {on}"
    selected = ", ".join(part for measure in measures.values() for part in measure)
    row = duckdb.execute(f"SELECT {selected} FROM {left} a {join}").fetchone()
    found = zip(measures, row[::2], row[1::2], strict=True)
    return {name: [count, worst] for name, count, worst in found if count}


if __name__ == "__main__":
    tool, shape, folder = sys.argv[1], SHAPES[sys.argv[2]], Path(sys.argv[3])
    if tool == "polars":
        print(json.dumps(polars_testing(shape, folder)))
    else:
        print(json.dumps(duckdb_sql(shape, folder, positional=tool == "duckdb-positional")))
