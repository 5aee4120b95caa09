"""Compiles two sets of gems, so it runs only by name: pytest tests/recipes/two_rumales.py"""

import os
import shutil
import subprocess

import pytest

from helpers import ROOT, Folder, environment


@pytest.mark.ruby
def test_the_upgrade_is_caught_and_a_guard_makes_it_safe(tmp_path):
    ignore = shutil.ignore_patterns("vendor", ".bundle")
    example = Folder(shutil.copytree(ROOT / "examples/two_rumales", tmp_path / "example", ignore=ignore))
    cache = ROOT / os.environ.get("PARITY_GEM_CACHE", "../shared/gems")
    cached = {"BUNDLE_CACHE_PATH": str(cache), "BUNDLE_NO_PRUNE": "true"} if cache.is_dir() else {}
    subprocess.run(
        [example / "install", *(["--local"] if cached else [])], env=environment(**cached), check=True
    )

    example.parity("check").expect(1, "upgrade/blank_cell: new moved", "2 passed, 1 failed")
    example.parity("run", "upgrade/blank_cell", "new").expect(0, "s18 nan 0")
    columns = '"attendance", "practice_hours")'
    example.replace("pipeline.rb", columns, columns + ".map { Float(_1) }")
    example.parity("check").expect(0, "ran live: old, new", "3 passed")
