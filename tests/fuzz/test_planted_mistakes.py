"""The quick part of `python -m benchmarks.mistakes`."""

import pytest

from benchmarks.mistakes import check, load


def test_every_edit_still_applies():
    mistakes, harmless = load("mistakes"), load("harmless")
    assert len(mistakes) >= 40 and len(harmless) >= 10
    assert len({edit.kind for edit in mistakes} - {""}) == 7
    for edit in mistakes + harmless:
        source = edit.applied()
        if edit.file.endswith(".py"):
            compile(source, edit.file, "exec")


@pytest.mark.ruby
@pytest.mark.parametrize(
    ("what", "case", "place"),
    [
        ("floats are written to six", "baseline", "scaler.mean"),
        ("variance for deviation", "baseline", "scaler.std"),
    ],
)
def test_a_mistake_is_blamed_on_its_side(what, case, place):
    (edit,) = load("mistakes", [what])
    verdict = check(edit, case)
    assert verdict.blames(edit.side)
    assert verdict.failed[0]["first_difference"] == place


@pytest.mark.ruby
def test_a_harmless_change_passes():
    (edit,) = load("harmless", ["the mean is summed backwards"])
    assert check(edit, "medium").exit_code == 0
