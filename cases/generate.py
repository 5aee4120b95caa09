"""Writes the synthetic inputs of the cases: `python -m cases.generate`.

They show that two implementations agree. They say nothing about real students, exams or robots.
"""

import re
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from python_impl import enem_math, exam_score
from python_impl.shared.columns import Choice

CASES = Path(__file__).parent

# RandomState, because its streams never change between releases of numpy.
Random = np.random.RandomState
Files = dict[str, pd.DataFrame | bytes]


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


def exam_students(rows: int, seed: int) -> pd.DataFrame:
    """Whole numbers and words, with a score that is nearly linear in them but for a few outliers."""
    random = Random(seed)
    ranges = {
        "Hours_Studied": (1, 44),
        "Attendance": (60, 101),
        "Previous_Scores": (50, 101),
        "Sleep_Hours": (4, 11),
    }
    table = pd.DataFrame({"ID": np.arange(1, rows + 1)})
    score = 35 + random.normal(0, 0.3, rows) + 25 * (random.rand(rows) < 0.01)
    for index, (name, kind) in enumerate(exam_score.FEATURES.items()):
        if isinstance(kind, Choice):
            codes = random.randint(len(kind.levels), size=rows)
            table[name], score = np.array(kind.levels)[codes], score + codes * (index % 4 - 1) * 0.55
        else:
            table[name] = random.randint(*ranges.get(name, (0, 7)), size=rows)
            score = score + table[name] * 0.16
    for name in ("Teacher_Quality", "Parental_Education_Level", "Distance_from_Home"):
        table[name] = table[name].mask(random.rand(rows) < 0.05)
    return table.assign(Exam_Score=score.round().clip(0, 101).astype(int))


def enem_people(rows: int, seed: int, columns: int = 0) -> pd.DataFrame:
    """Shaped on the means, deviations, correlations and gaps of an ENEM 2016 sample."""
    random = Random(seed)
    ability = random.normal(size=rows)

    def score(mean: float, deviation: float, loading: float) -> np.ndarray:
        return mean + deviation * (loading * ability + np.sqrt(1 - loading**2) * random.normal(size=rows))

    # Both days missed, the second only, the first only, eliminated, or present.
    kind = random.choice(5, size=rows, p=[0.2434, 0.0176, 0.0026, 0.001, 0.7354])
    first, second = np.array([0, 1, 0, 2, 1])[kind], np.array([0, 0, 1, 2, 1])[kind]
    table = pd.DataFrame({"NU_INSCRICAO": [f"e{seed}-{number}" for number in range(1, rows + 1)]})
    tests = {"CN": (474, 71, 0.77), "CH": (530, 74, 0.71), "LC": (517, 69, 0.65), "MT": (483, 100, 0.75)}
    for name, shape in tests.items():
        presence = first if name in ("CN", "CH") else second
        marks = score(*shape).clip(0, 1000).round(1) * (random.rand(rows) > 0.001)
        table[f"NU_NOTA_{name}"] = np.where(presence == 1, marks, np.nan)
        if name != "MT":
            table[f"TP_PRESENCA_{name}"] = presence
    essay = score(106, 30, 0.53)
    for name in enem_math.COMPETENCES:
        marks = 20 * ((essay + random.normal(0, 16, rows)) / 20).round().clip(0, 10)
        table[name] = pd.Series(marks).where(second == 1).astype("Int64")
    table["NU_NOTA_REDACAO"] = table[enem_math.COMPETENCES].sum(axis=1, skipna=False)
    table["Q027"] = pd.Series(random.choice(enem_math.INCOMES, rows)).mask(random.rand(rows) < 0.54)
    at_school = random.rand(rows) > 0.69
    table["TP_ENSINO"] = np.where(at_school, random.choice([1, 2, 3], rows, p=[0.8, 0.05, 0.15]), np.nan)
    table["TP_DEPENDENCIA_ADM_ESC"] = np.where(at_school, random.randint(1, 5, rows), np.nan)
    unused = {f"X{n}": random.randint(10, size=rows) for n in range(table.shape[1], columns)}
    return pd.concat([table, pd.DataFrame(unused)], axis=1)


def robots(rows: int, seed: int, measures: int = 20) -> pd.DataFrame:
    """Gaussian classes with one covariance, and two clipped columns."""
    random, world = Random(seed), Random(0)
    strategies = {"explorer": 352, "collector": 307, "sprinter": 304, "guardian": 237}
    shares = np.cumsum(list(strategies.values())) / 1200
    classes = random.permutation(np.searchsorted(shares, (np.arange(rows) + 0.5) / rows))
    mixing = np.eye(measures) + world.normal(0, 0.15, (measures, measures))
    x = (world.normal(0, 0.6, (4, measures))[classes] + random.normal(size=(rows, measures))) @ mixing
    return pd.DataFrame(
        {
            "robot_id": [f"r{seed}-{number}" for number in range(1, rows + 1)],
            "arena_type": random.choice(["desert", "forest", "ice", "urban"], rows),
            "weather": random.choice(["clear", "rain", "wind"], rows),
            "avg_speed_mps": (1.5 + 0.7 * x[:, 0]).clip(0.1).round(4),
            "items_collected": (12 + 6 * x[:, 1]).clip(0).round().astype(int),
            **{f"sensor_{j:02}": (10 * j + j * x[:, j]).round(1) for j in range(2, measures)},
            "strategy_label": np.array(list(strategies))[classes],
        }
    )


def pupils(rows: int, seed: int) -> pd.DataFrame:
    random = Random(seed)
    levels = {
        "gender": ["female", "male"],
        "race/ethnicity": ["group A", "group B", "group C", "group D"],
        "parental level of education": ["high school", "some college", "bachelor's degree"],
        "lunch": ["standard", "free/reduced"],
        "test preparation course": ["none", "completed"],
    }
    table = pd.DataFrame({name: random.choice(words, rows) for name, words in levels.items()})
    maths = random.normal(66, 15, rows)
    reading = 15 + 0.8 * maths + random.normal(0, 8, rows)
    prepared = table["test preparation course"] == "completed"
    writing = 0.25 * maths + 0.7 * reading + 3 * prepared + random.normal(0, 3.4, rows)
    for name, marks in (("math", maths), ("reading", reading), ("writing", writing)):
        table[f"{name} score"] = marks.round().clip(0, 100).astype(int)
    return table


def with_folds(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(fold=np.arange(len(table)) % 3 + 1)


def as_spreadsheet(table: pd.DataFrame) -> bytes:
    """With a BOM, a title, capitals, the columns reversed, semicolons, decimal commas and CRLF."""
    shouting = table[table.columns[::-1]].rename(columns=str.upper)
    text = shouting.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n")
    return f"\ufeffExport\r\n\r\n{text}".encode()


def exam_score_files() -> Files:
    train = exam_students(120, seed=1)
    test = exam_students(12, seed=2).drop(columns="Exam_Score")
    small = train[:60]
    low = small.assign(Exam_Score=small["Hours_Studied"] + 40)
    return {
        "train": train,
        "test": test.assign(ID=test["ID"] + 1000),
        "test_spreadsheet": as_spreadsheet(test.assign(ID=test["ID"] + 1000)),
        "folds": with_folds(train),
        "one_fold": small.assign(fold=1),
        # Every student twice, a mark apart: any fit between the two is as good as any other.
        "several_optima": pd.concat([low, low.assign(ID=low["ID"] + 60, Exam_Score=low["Exam_Score"] + 1)]),
        "collinear": small.assign(Physical_Activity=small["Sleep_Hours"] + small["Tutoring_Sessions"]),
        "constant": small.assign(School_Type="Public"),
        "empty_column": small.assign(Teacher_Quality=None),
    }


def enem_math_files() -> Files:
    train = enem_people(200, seed=1)
    test = enem_people(16, seed=2).drop(columns="NU_NOTA_MT")
    sat = train.dropna(subset=[*enem_math.BOTH_DAYS, "NU_NOTA_MT"])
    first_day = ["NU_NOTA_CN", "NU_NOTA_CH", "TP_PRESENCA_CN", "TP_PRESENCA_CH"]
    train.loc[sat.index[:6], first_day] = [np.nan, np.nan, 0, 0]
    test.loc[0, first_day] = [np.nan, np.nan, 0, 0]
    return {
        "train": train,
        "test": test,
        "test_spreadsheet": as_spreadsheet(test),
        "folds": with_folds(train),
        "everyone_sat": sat[:80],
        "copied_column": sat[:80].assign(NU_NOTA_CH=sat["NU_NOTA_CN"]),
        "nobody_sat": train[train["NU_NOTA_MT"].isna()][:10],
    }


def robot_strategy_files() -> Files:
    train = robots(100, seed=1, measures=6)
    test = robots(16, seed=2, measures=6).drop(columns="strategy_label")
    small = train[:40]
    return {
        "train": train,
        "test": test,
        "train_spreadsheet": as_spreadsheet(train),
        "folds": with_folds(train),
        "two_classes": train[train["strategy_label"] < "f"],
        "one_class": small.assign(strategy_label="explorer"),
        "collinear": small.assign(sensor_05=(small["sensor_02"] + small["sensor_03"]).round(1)),
        "label_as_feature": small.assign(sensor_05=small["strategy_label"].str.len()),
        "constant": small.assign(sensor_05=0.1),
        # Two arenas tie, the later in the alphabet coming first; and no sprinter is in fold 1.
        "ties_and_a_missing_class": train.assign(
            arena_type=["urban", "ice", "urban", "forest", "ice"] * 19 + ["desert"] * 5,
            fold=np.where(train["strategy_label"] == "sprinter", 2 + train.index % 2, 1 + train.index % 3),
        ),
        "many_levels": robots(101, seed=3, measures=6).assign(
            weather=lambda table: ["clear", "rain", "wind", *table["robot_id"][3:]]
        ),
    }


def bayes_score_files() -> Files:
    train, test = pupils(80, seed=1), pupils(16, seed=2)
    return {
        "train": train,
        "test": test,
        "test_spreadsheet": as_spreadsheet(test),
        "unlabelled": test.drop(columns="writing score"),
        "small": train[:14],
        "collinear": train[:40].assign(**{"reading score": train["math score"]}),
        "exact": train[:40].assign(**{"writing score": train["reading score"]}),
        "constant": train[:40].assign(**{"math score": 70}),
    }


def pass_fail_files() -> Files:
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


def contents() -> dict[Path, bytes]:
    suites = {
        "pass_fail": pass_fail_files(),
        "exam_score": exam_score_files(),
        "enem_math": enem_math_files(),
        "robot_strategy": robot_strategy_files(),
        "bayes_score": bayes_score_files(),
    }
    return {
        CASES / suite / f"{name}.csv": as_bytes(content)
        for suite, files in suites.items()
        for name, content in files.items()
    }


def as_bytes(content: pd.DataFrame | bytes) -> bytes:
    return (
        content if isinstance(content, bytes) else content.to_csv(index=False, lineterminator="\n").encode()
    )


if __name__ == "__main__":
    for path, content in contents().items():
        path.write_bytes(content)
