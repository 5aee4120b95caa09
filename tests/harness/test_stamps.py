"""`--without`, `--changed` and `--shard`: the only ways in which something is not run."""

import json

import pytest


def test_without_passes_while_the_stamps_hold_and_says_so(twins):
    twins.parity("check", "--without", "b").expect(
        0, "ran live: a", "not run: b (its stamps hold for 3 cases)"
    )
    assert twins.report("check", "--without", "b")["cases"][0]["implementations"]["b"] == "stamped"
    twins.tweak("a", "stats[1][1] += 1").parity("check", "--without", "b").expect(1, "a moved")
    twins.parity("check", "--without", "c").expect(2, '"c" is not declared')


@pytest.mark.parametrize(
    ("file", "old", "new", "why"),
    [
        ("b.py", "served = []", "served = [] ", "its sources or its command have changed"),
        ("polyglot-parity.toml", '"-S", "b.py"', '"b.py"', "its sources or its command have changed"),
        ("data.csv", "10", "10.0", "input, params or tolerances have changed"),
        ("data.csv", "\n", "\r\n", "input, params or tolerances have changed"),
        ("polyglot-parity.toml", "scale = 1 ", "scale = 1.0 ", "input, params or tolerances have changed"),
        ("polyglot-parity.toml", "abs = 1e-3", "abs = 1e-4", "input, params or tolerances have changed"),
        ("polyglot-parity.toml", 'sources = ["b.py"]', "", "it declares no `sources`"),
        ("golden/s/base/stamps.json", "{", "<<<<", "it has no stamp"),
    ],
)
def test_a_stale_stamp_is_not_a_pass(twins, file, old, new, why):
    twins.replace(file, old, new)
    twins.parity("check", "--without", "b").expect(3, "b was not run", why)
    twins.parity("check", "--changed").expect(0, "ran live:", " b")


def test_a_stamp_is_for_one_golden(twins):
    stamps = (twins / "golden/s/base/stamps.json").read_bytes()
    source = (twins / "b.py").read_bytes()
    twins.tweak("ab", "stats[1][2] = 9").parity("update", "--reason", "x").expect(0)
    twins.write("golden/s/base/stamps.json", stamps)
    twins.write("b.py", source)
    twins.parity("check", "s/base", "--without", "b").expect(3, "the golden has changed")


def test_the_script_counts_as_a_source_and_a_glob_must_match(twins):
    twins.configure('sources = ["b.py"]', 'sources = ["a.py"]').parity("update").expect(0)
    twins.tweak("b", "pass").parity("check", "--without", "b").expect(3)
    twins.configure(
        '"b.py"]\nwarm = true\nsources = ["a.py"]', '"b.py"]\nwarm = true\nsources = ["lib/*.py"]'
    )
    twins.parity("check", "--changed").expect(2, '"lib/*.py" matches no file')


def test_changed_runs_only_what_is_not_stamped_and_nothing_else_skips(twins):
    twins.tweak("ab", "open(sys.argv[0] + '.ran', 'w')").parity("update").expect(0)
    for path in twins.path.glob("*.ran"):
        path.unlink()
    twins.parity("check", "--changed").expect(0, "ran live: nothing", "0 passed, 0 failed, 3 skipped")
    assert not list(twins.path.glob("*.ran"))
    twins.tweak("b", "stats[1][1] += 1").parity("check", "--changed").expect(1, "b moved", "not run: a")
    assert not (twins / "a.py.ran").exists()
    twins.parity("check").expect(1)
    assert (twins / "a.py.ran").exists()


def shards(project, count, *patterns):
    for index in range(1, count + 1):
        project.parity("check", *patterns, "--shard", f"{index}/{count}", "--json", f"{index}.json")
    return [
        [c["id"] for c in json.loads((project / f"{n + 1}.json").read_text())["cases"]] for n in range(count)
    ]


def test_shards_are_even_and_merge_into_the_whole(twins):
    assert shards(twins, 2) == [["s/base", "s/double"], ["s/blank"]]
    twins.parity("merge", "2.json", "1.json", "--json", "all.json").expect(0, "3 passed")
    twins.parity("merge", "1.json").expect(3, "shard 2/2 is missing")
    twins.parity("merge", "1.json", "2.json", "2.json").expect(3, "given twice")
    twins.parity("merge", "1.json", "3.json").expect(3, "3.json")
    twins.parity("merge", "data.csv").expect(3, "is not a report")
    twins.parity("check", "s/b*", "--shard", "2/2", "--json", "other.json").expect(0)
    twins.parity("merge", "1.json", "other.json").expect(3, "different selections")


def test_merge_keeps_failures_and_an_empty_shard_is_fine(twins):
    twins.tweak("b", "stats[1][1] += 1")
    assert shards(twins, 2, "s/base") == [["s/base"], []]
    twins.parity("merge", "1.json", "2.json").expect(1, "b moved", "0 passed, 1 failed")


@pytest.mark.parametrize("shard", ["0/2", "3/2", "two"])
def test_shards_count_from_one(twins, shard):
    twins.parity("check", "--shard", shard).expect(2, "I from 1 to N")


def test_a_linked_script_is_a_source_and_the_goldens_are_not(twins):
    (twins / "b.py").rename(twins / "real.py")
    (twins / "b.py").symlink_to("real.py")
    twins.write("lock.json", "{}")
    twins.configure('sources = ["b.py"]', 'sources = ["**/*.json"]').parity("update").expect(0)
    twins.parity("check", "--without", "b").expect(0)
    twins.append("real.py", "# edited")
    twins.parity("check", "--without", "b").expect(3, "its sources or its command have changed")


def test_an_implementation_that_leaves_a_suite_is_named_until_update(twins):
    twins.configure('["a", "b"]', '["a"]').parity("check").expect(0, "DROPPED s: b was stamped here")
    twins.parity("update").expect(0)
    assert "DROPPED" not in twins.parity("check").expect(0).text


def test_shards_of_different_code_do_not_merge_into_a_pass(twins):
    twins.parity("check", "--shard", "1/2", "--json", "1.json").expect(0)
    twins.tweak("b", "stats[1][1] += request['params']['scale'] - 1")
    twins.parity("check", "--shard", "2/2", "--json", "2.json").expect(0)
    twins.parity("merge", "1.json", "2.json").expect(3, "different sources, inputs or goldens")


def test_one_whole_check_merges_but_two_do_not(twins):
    twins.parity("check", "--json", "1.json").expect(0)
    twins.parity("merge", "1.json").expect(0, "3 passed")
    twins.parity("merge", "1.json", "1.json").expect(3, "neither one whole check nor its shards")
