"""Writes the synthetic inputs of the cases: `python -m cases.generate`.

They show that two implementations agree. They say nothing about real students, exams or robots.
"""

import re
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

CASES = Path(__file__).parent

# RandomState, because its streams never change between releases of numpy.
Random = np.random.RandomState


def students(train: int, holdout: int, seed: int, validation: int = 0, ease: float = 0.0) -> pd.DataFrame:
    random, rows = Random(seed), train + validation + holdout
    attendance = random.uniform(30, 100, rows).round(1)
    hours = random.gamma(3, 2, rows).clip(0, 40).round(2)
    passed = random.rand(rows) < expit(ease + 0.06 * (attendance - 65) + 0.4 * (hours - 6))
    return pd.DataFrame(
        {
            "id": [f"s{number}" for number in range(1, rows + 1)],
            "cohort": ["train"] * train + ["validation"] * validation + ["holdout"] * holdout,
            "attendance": attendance,
            "practice_hours": hours,
            "passed": passed.astype(int),
        }
    )


def overflowing_students() -> pd.DataFrame:
    """A sharp boundary and one far outlier on its wrong side: exp(-margin) overflows in Rumale."""
    table = students(10_000, 6, seed=0)
    hours = Random(1).uniform(0, 0.5, len(table)).round(2)
    table = table.assign(id=table.index, attendance=table["attendance"].astype(int), practice_hours=hours)
    table["passed"] = (hours > 0.25).astype(int)
    table.loc[0, ["attendance", "practice_hours", "passed"]] = [70, 40, 0]
    return table


def pass_fail_files() -> dict[str, pd.DataFrame | bytes]:
    clean = (CASES / "pass_fail/students.csv").read_text()
    table = pd.read_csv(CASES / "pass_fail/students.csv")
    header, *rows = clean.splitlines()
    small = students(12, 6, seed=4)
    ends = ["\r\n", "\n", "\r"]
    return {
        "four_rows": table.iloc[[0, 4, 7, 11, 13]],
        "medium": students(200, 50, seed=1).sample(frac=1, random_state=0),
        "mostly_pass": students(60, 20, seed=2, ease=3),
        "mostly_fail": students(60, 20, seed=3, ease=-3),
        "validation": students(30, 12, seed=7, validation=15),
        "collinear": small.assign(practice_hours=(small["attendance"] / 7).round(2)),
        "full_precision": small.assign(attendance=small["attendance"] / 1.0000001),
        "no_signal": pd.concat(
            [table[:2].assign(passed=0), table[:2].assign(id=["a", "b"], passed=1), table[12:]]
        ),
        "overflow": overflowing_students(),
        "no_holdout": table[:12],
        "no_train": table[12:],
        "all_pass": table.assign(passed=1),
        "constant": table.assign(practice_hours=0.1),
        "header_only": table[:0],
        "reordered": table[table.columns[::-1]].assign(note='late, "twice"\nin May'),
        "bom_crlf": ("\ufeff" + clean.replace("\n", "\r\n")).encode(),
        "mixed_line_ends": "".join(row + ends[n % 3] for n, row in enumerate([header, *rows]))
        .strip()
        .encode(),
        "title_and_blanks": f"Autumn term, class 4\n\n{clean}".replace("s07", "\n,,,,\n \ns07").encode(),
        "padded_and_quoted": re.sub(r"(?<=,)(train|holdout)", r' "\1" ', clean).replace(",", " ,\t").encode(),
        "semicolons": clean.replace(",", ";").replace(".", ",").encode(),
        "tabs": clean.replace(",", "\t").encode(),
        "extra_field": "\n".join([header, *(f"{row},1" for row in rows), ""]).encode(),
        "latin1": clean.replace("s03", "Zo\xeb").encode("latin-1"),
        "utf16": clean.encode("utf-16-le"),
        "empty": b"",
    }


def main() -> None:
    suites = {"pass_fail": pass_fail_files()}
    for suite, files in suites.items():
        for name, content in files.items():
            path = CASES / suite / f"{name}.csv"
            path.parent.mkdir(exist_ok=True)
            if isinstance(content, pd.DataFrame):
                content = content.to_csv(index=False, lineterminator="\n").encode()
            path.write_bytes(content)


if __name__ == "__main__":
    main()
