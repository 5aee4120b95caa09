"""Synthetic pairs of tables for the diff benchmark: `python -m benchmarks.diff_tables SHAPE ROWS FOLDER`."""

import sys
from dataclasses import dataclass
from pathlib import Path

PART = 1 << 20  # rows made at a time, and pyarrow's default row group


@dataclass(frozen=True)
class Shape:
    title: str
    share: float = 0.5  # of the benchmark's rows
    key: tuple[str, ...] = ("key",)
    floats: int = 6
    noisy: int = 6  # float columns whose last digits differ in every row
    drifted: float = 0  # the share of rows beyond the tolerance in each noisy column
    nulls: float = 0
    texts: int = 0
    prefix: str = "grade "  # of the column of four values
    shuffled: bool = False
    suffix: str = "parquet"
    codecs: tuple[str, str] = ("snappy", "snappy")
    groups: tuple[int, int] = (PART, PART)

    def paths(self, folder: Path) -> list[Path]:
        return [folder / f"{side}.{self.suffix}" for side in ("left", "right")]


SHAPES = {
    "equal": Shape("Within tolerance, noise in all 6 floats", share=1),
    "equal-one": Shape("Within tolerance, noise in 1 float", share=1, noisy=1),
    "drifted": Shape("0.1% drifted", share=1, drifted=0.001),
    "shuffled": Shape("0.1% drifted, shuffled", share=1, drifted=0.001, shuffled=True),
    "nulls": Shape("10% nulls", nulls=0.1),
    "two-keys": Shape("Two-part key, shuffled", key=("grade", "id"), shuffled=True),
    "wide": Shape("200 columns", share=0.02, floats=196, noisy=196),
    "text": Shape("Mostly text, snappy against zstd", floats=1, texts=6, codecs=("snappy", "zstd")),
    "groups": Shape("Unequal row groups", groups=(PART, 77_777)),
    "codecs": Shape("zstd against lz4", codecs=("zstd", "lz4")),
    "all-drifted": Shape("Every row drifted", drifted=1),
    "csv": Shape("CSV", share=0.2, suffix="csv"),
    "csv-codes": Shape("CSV with a column of codes like 012", share=0.2, suffix="csv", prefix="0"),
    "csv-text": Shape("CSV, mostly text", share=0.1, suffix="csv", floats=1, texts=6),
    "csv-wide": Shape("CSV, 200 columns", share=0.01, suffix="csv", floats=196, noisy=196),
    "csv-shuffled": Shape("CSV, shuffled", share=0.2, suffix="csv", shuffled=True),
}


def write(shape: Shape, rows: int, folder: Path) -> None:
    # Imported here: a child's peak memory starts at its parent's, so the process that measures stays small.
    import numpy as np
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.csv
    import pyarrow.parquet as pq

    def uniform(ids: np.ndarray, seed: int) -> np.ndarray:
        """A random number that depends only on the row, so that rows can be made in any order."""
        word = ids.astype(np.uint64) + np.uint64(seed << 40)
        for _ in range(3):
            word *= np.uint64(0xD1342543DE82EF95)
            word ^= word >> np.uint64(32)
        return word / 2.0**64

    def text(prefix: str, numbers: np.ndarray) -> pa.Array:
        return pc.binary_join_element_wise(prefix, pa.array(numbers.astype(np.int64)).cast(pa.string()), "")

    def part(ids: np.ndarray, moved: bool) -> pa.Table:
        columns = {
            "id": ids,
            "key": text("student-", ids),
            "count": (uniform(ids, 1) * 1000).astype(np.int64),
        }
        columns["grade"] = text(shape.prefix, uniform(ids, 2) * 4)
        for i in range(shape.texts):
            columns[f"t{i}"] = text("a remark about ", uniform(ids, 10 + i) * 100.0 ** (i + 1))
        for i in range(shape.floats):
            values = 1 + 99 * uniform(ids, 1000 + i)
            if moved and i < shape.noisy:
                drift = (uniform(ids, 2000 + i) < shape.drifted) * 1e-3
                values *= 1 + (1e-12 + drift) * (0.5 + uniform(ids, 3000 + i))
            columns[f"x{i}"] = pa.array(values, mask=uniform(ids, 4000 + i) < shape.nulls)
        return pa.table(columns)

    for moved, path in enumerate(shape.paths(folder)):
        order = np.random.default_rng(0).permutation(rows) if moved and shape.shuffled else np.arange(rows)
        schema = part(order[:1], False).schema
        if shape.suffix == "csv":
            writer, options = pyarrow.csv.CSVWriter(path, schema), {}
        else:
            writer = pq.ParquetWriter(path, schema, compression=shape.codecs[moved])
            options = {"row_group_size": shape.groups[moved]}
        with writer:
            for start in range(0, rows, PART):
                writer.write_table(part(order[start : start + PART], bool(moved)), **options)


if __name__ == "__main__":
    write(SHAPES[sys.argv[1]], int(sys.argv[2]), Path(sys.argv[3]))
