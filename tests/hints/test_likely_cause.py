"""Every kind of "Likely cause", through `check`: with one row and with many, and in both directions."""

import json
import math
import random
import statistics
import struct
from typing import NamedTuple

import pytest

from helpers import Folder

TIGHT = "{ rel = 1e-9, abs = 1e-12 }"
GAPS = "{ rel = 1e-9, nullable = true, finite = false }"
NUMBERS = [18.566049, 3.232177, 41.907312, 0.734128, 7.123456]
PROBABILITIES = [0.9137264, 0.2281935, 0.6470218, 0.0553871, 0.7719403]
THIRDS = [1 / 3, 22 / 7, 200 / 3, math.e, math.sqrt(2)]

# It writes whichever side of each example the environment names.
WORKER = """
import json, os, pathlib
from parity_worker import serve

def handle(request):
    sides = json.loads(pathlib.Path("sides.json").read_text())[request["suite"]]
    for name, text in sides[int(os.environ["SIDE"])].items():
        pathlib.Path(request["output"], name).write_text(text)

serve(handle)
"""


class Example(NamedTuple):
    phrase: str | None  # None where there must be no hint
    before: dict
    after: dict
    declared: dict
    reverse_phrase: str | None = None


def column(phrase, before, after, declared=TIGHT, name="value", reverse=None):
    after = [after(value) for value in before] if callable(after) else after
    return Example(phrase, {name: before}, {name: after}, {name: declared}, reverse)


def float32(value):
    return struct.unpack("f", struct.pack("f", value))[0]


def both_sizes(kind, phrase, before, change, **options):
    return {
        f"{kind}_one_row": column(phrase, before[:1], change, **options),
        f"{kind}_many_rows": column(phrase, before, change, **options),
    }


def decisions(phrase, p_before, p_after, before, after, rule="{ abs = 1e-4 }"):
    declared = {"p": rule, "decision": '"int"'}
    return Example(phrase, {"p": p_before, "decision": before}, {"p": p_after, "decision": after}, declared)


def pair(phrase, before, after, declared):
    sides = ({"first": first, "second": second} for first, second in (before, after))
    return Example(phrase, *sides, {"first": declared, "second": declared})


EXAMPLES = {
    **both_sizes(
        "ddof",
        "new divides by n, the golden by n-1",
        NUMBERS,
        lambda v: v * math.sqrt(11 / 12),
        reverse="the golden divides by n, new by n-1",
    ),
    **both_sizes("ddof_of_variance", "x 11/12", NUMBERS, lambda v: v * 11 / 12, name="variance"),
    "ddof_of_three": column("sqrt(2/3)", [statistics.stdev([1, 2, 3])], [statistics.pstdev([1, 2, 3])]),
    "ddof_of_many": column("sqrt(9999/10000)", NUMBERS, lambda v: v * math.sqrt(0.9999)),
    "ddof_of_z_scores": column(
        "new divides by n, the golden by n-1",
        [-1.0, 0.0, 1.0],
        lambda v: v * math.sqrt(1.5),
        reverse="the golden divides by n",
    ),
    **both_sizes("variance", "a variance for a deviation", NUMBERS, lambda v: v * v),
    "variance_of_whole_numbers": column("a variance for a deviation", [3.0], [9.0]),
    **both_sizes("factor", "a constant factor", NUMBERS, lambda v: v * 2.54),
    **both_sizes(
        "percent", "x 100: a constant factor", [0.25, 0.5, 0.125], lambda v: v * 100, reverse="x 0.01:"
    ),
    "factor_of_counts": column("a constant factor", [1, 2, 5], [3, 6, 15], '"int"'),
    **both_sizes(
        "offset", "+ 1.5: a constant offset", NUMBERS, lambda v: v + 1.5, reverse="- 1.5: a constant"
    ),
    "offset_of_ranks": column("a constant offset", [0, 1, 2], [1, 2, 3], '"int"'),
    **both_sizes("other_class", "the other class's probability", PROBABILITIES, lambda p: 1 - p),
    **both_sizes("sign", "sign flipped", [1.25, -3.5, 0.0, 7.0], lambda v: -v),
    "sign_of_one_weight": column("every differing value", [1.25, -3.5, 7.0], [1.25, 3.5, 7.0]),
    **both_sizes("logit", "a logit for a probability", PROBABILITIES, lambda p: math.log(p / (1 - p))),
    **both_sizes("float32", "single precision", [0.1, *THIRDS], float32, declared='"float"'),
    "float32_as_text": column("single precision", [1 / 3, 200 / 3], [0.33333334, 66.666664], '"float"'),
    "float32_at_a_split": column("single precision", [0.50000001], [0.5]),
    **both_sizes("rounded", "rounded to 4 decimals", THIRDS, lambda v: round(v, 4)),
    **both_sizes("truncated", "truncated to 2 decimals", THIRDS[2:], lambda v: int(v * 100) / 100),
    "significant": column("rounded to 6 significant digits", THIRDS, lambda v: f"{v:g}"),
    **both_sizes(
        "rounded_text",
        "rounded to 2 decimals",
        ["3.14159", "2.71828"],
        lambda v: f"{float(v):.2f}",
        declared='"string"',
    ),
    **both_sizes(
        "cut_text", "truncated", ["Alexandria", "Bo", "Constantine"], lambda v: v[:4], declared='"string"'
    ),
    **both_sizes("lost_zeros", "the numbers are equal", ["007", "12"], int, declared='"string"'),
    "noise": column("floating-point noise", [0.3], [0.1 + 0.2], '"float"'),
    "half_up": column(
        "new rounds half up", [0, 2, 2, 4], [1, 2, 3, 4], '"int"', reverse="the golden rounds half up"
    ),
    "half_up_in_every_row": column("half to even", [66, 70, 2], [67, 71, 3], '"int"'),
    "half_up_by_name": column("half to even", [66], [67], '"int"', name="rounded"),
    "half_up_beside_the_tie": pair("tie such as 66.5", ([66.5], [66.0]), ([66.5], [67.0]), '"float"'),
    "half_up_in_cents": pair("tie such as 2.675", ([2.675], [2.67]), ([2.675], [2.68]), '"float"'),
    **both_sizes("null_for_zero", "null", [None, 2.5, None], lambda v: v or 0.0, declared=GAPS),
    **both_sizes("null_for_nan", "NaN", [None, 2.5, None], lambda v: v or math.nan, declared=GAPS),
    "null_count": column("zero", [None, 2], [0, 2], '{ type = "int", nullable = true }'),
    "swapped_columns": pair("holds the values of second", (NUMBERS, THIRDS), (THIRDS, NUMBERS), TIGHT),
    "copied_column_one_row": pair(
        "holds the values of second", ([1.75], [4.5]), ([4.5], [4.5]), TIGHT
    )._replace(reverse_phrase=""),
    "swapped_counts_one_row": pair("holds the values of second", ([4], [1]), ([1], [4]), '"int"'),
    "wrong_keys": column("the wrong keys", NUMBERS, sorted(NUMBERS)),
    "wrong_keys_two_rows": column("the wrong keys", NUMBERS[:2], NUMBERS[1::-1]),
    "wrong_keys_of_text": column("the wrong keys", ["ann", "bo"], ["bo", "ann"], '"string"'),
    "threshold_one_row": decisions("at 0.5", [0.49999], [0.50001], [0], [1]),
    "threshold_many_rows": decisions(
        "at 0.5", [0.9, 0.49999, 0.1], [0.9, 0.50001, 0.1], [1, 0, 0], [1, 1, 0]
    ),
    "threshold_undeclared": decisions("at 0.8", [0.79999], [0.80001], [0], [1]),
    "threshold_declared": decisions(
        "at 62", [61.99999], [62.0], [0], [1], "{ abs = 1e-4, thresholds = [62] }"
    ),
    "threshold_exactly": decisions("(0.5 and 0.5)", [0.5], [0.5], [0], [1]),
    # No one explanation fits every differing cell.
    "unrelated": column(None, NUMBERS, [19.1, 3.0017, 40.2, 0.99, 7.5]),
    "unrelated_one_row": column(None, NUMBERS[:1], [17.210458]),
    "ambiguous_one_row": column(None, [3.5], [7.0]),
    "one_count_off": column(None, [4, 1, 3], [5, 1, 3], '"int"'),
    "one_decision_off": column(None, [1, 0, 1], [1, 1, 1], '"int"'),
    "ddof_but_for_one": column(None, NUMBERS, [*(v * math.sqrt(11 / 12) for v in NUMBERS[:-1]), 9.5]),
    "sign_and_factor": column(None, NUMBERS[:2], [-NUMBERS[0], 2 * NUMBERS[1]]),
    "null_and_drift": column(None, [None, 2.5], [0.0, 3.25], GAPS),
    "threshold_and_a_real_flip": decisions(
        None, [0.49999, 0.9, 0.1], [0.50001, 0.9, 0.1], [0, 1, 0], [1, 0, 0]
    ),
    "flip_far_from_the_threshold": decisions(None, [0.49999, 0.9], [0.50001, 0.9], [0, 1], [0, 0]),
}

rng = random.Random(1)
for n in range(40):
    values = [rng.uniform(0, 1 + 99 * (n % 2)) for _ in range(1 + n % 5)]
    EXAMPLES[f"random_{n}"] = column(
        None, values, [v * (1 + rng.gauss(0, 10 ** -(1 + n % 4))) for v in values]
    )


def as_csv(columns):
    rows = enumerate(zip(*columns.values(), strict=True))
    lines = [["id", *columns], *([f"r{n}", *("" if v is None else v for v in row)] for n, row in rows)]
    return "".join(",".join(map(str, line)) + "\n" for line in lines)


def project(folder, suites, sides):
    folder = Folder(folder)
    folder.write("worker.py", WORKER)
    folder.write("sides.json", json.dumps(sides))
    config = '[implementations.new]\ncommand = ["{python}", "worker.py"]\nwarm = true\nfork = true\n'
    for name, body in suites.items():
        config += f'[suites.{name}]\nimplementations = ["new"]\n{body}\n'
    folder.write("polyglot-parity.toml", config)
    return folder


def table(name, declared, key='{ id = "string" }'):
    columns = ", ".join(f"{column} = {rule}" for column, rule in declared.items())
    return f"tables.{name} = {{ key = {key}, columns = {{ {columns} }} }}\n"


@pytest.fixture(scope="module", params=[0, 1], ids=["forward", "reverse"])
def checked(request, tmp_path_factory):
    suites = {name: table("t", e.declared) + "cases.baseline = {}" for name, e in EXAMPLES.items()}
    sides = {name: [{"t.csv": as_csv(side)} for side in (e.before, e.after)] for name, e in EXAMPLES.items()}
    folder = project(tmp_path_factory.mktemp("hints"), suites, sides)
    folder.parity("update", SIDE=str(request.param)).expect(0)
    folder.parity("check", "--json", "report.json", SIDE=str(1 - request.param)).expect(1)
    cases = json.loads((folder / "report.json").read_text())["cases"]
    return request.param, {case["id"].partition("/")[0]: case for case in cases}


def test_each_cause_is_named_and_no_other(checked):
    reverse, cases = checked
    wrong = {}
    for name, example in EXAMPLES.items():
        assert cases[name]["status"] == "failed", name
        facts = dict(cases[name]["findings"][0]["facts"])
        phrase = example.reverse_phrase if reverse and example.reverse_phrase is not None else example.phrase
        cause = facts.get("Likely cause")
        if not (cause and phrase in cause and facts["Usual fix"] if phrase else cause is None):
            wrong[name] = cause
    assert not wrong, json.dumps(wrong, indent=1)


def test_counts_that_move_with_a_value_at_its_threshold(tmp_path):
    tables = table("scores", {"p": "{ abs = 1e-4 }"}) + table(
        "confusion", {"tp": '"int"'}, '{ rule = "string" }'
    )

    def side(p, tp):
        return {"scores.csv": as_csv({"p": [p, 0.9]}), "confusion.csv": f"rule,tp\nhalf,{tp}\n"}

    sides = {"by_one": [side(0.49999, 1), side(0.50001, 2)], "by_two": [side(0.49999, 1), side(0.50001, 3)]}
    folder = project(tmp_path, dict.fromkeys(sides, tables + "cases.baseline = {}"), sides)
    folder.parity("update", SIDE="0").expect(0)
    folder.parity("check", "by_one", SIDE="1").expect(
        1, "Likely cause a decision flipped", "scores.p is at 0.5"
    )
    assert "Likely cause" not in folder.parity("check", "by_two", SIDE="1").expect(1).text


def test_a_new_library_version_is_named_and_like_failures_are_grouped(tmp_path):
    def side(value, version):
        return {"t.csv": as_csv({"value": [value]}), "versions.json": json.dumps({"rumale": version})}

    sides = {
        "moved": [side(1.234567, "0.28.1"), side(1.719283, "2.2.0")],
        "steady": [side(1.234567, "0.28.1"), side(1.234567, "2.2.0")],
    }
    body = table("t", {"value": TIGHT}) + "cases = { first = {}, second = {}, third = {} }"
    folder = project(tmp_path, dict.fromkeys(sides, body), sides)
    folder.parity("update", SIDE="0").expect(0)
    folder.parity("check", "steady", SIDE="1").expect(0)
    ran = folder.parity("check", "moved", SIDE="1")
    ran.expect(1, "rumale 2.2.0 (recorded: 0.28.1)", "Same in moved/second and moved/third")
    assert ran.text.count("Likely cause") == 1
