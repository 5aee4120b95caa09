import functools
import os
import subprocess
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).resolve().parents[1]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def unavailable(reason):
    """Skip on a contributor's machine; fail in CI, where everything must run."""
    if os.environ.get("CI"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


@functools.cache
def has_rumale():
    try:
        return subprocess.run(["bundle", "check"], cwd=ROOT, capture_output=True).returncode == 0
    except OSError:
        return False


def pytest_configure(config):
    config.addinivalue_line("markers", "ruby: needs Ruby and the gems")


def pytest_runtest_setup(item):
    if item.get_closest_marker("ruby") and not has_rumale():
        unavailable(f"{item.name} needs Ruby and the gems")


@pytest.fixture(scope="session")
def data():
    folder = (ROOT / os.environ.get("PARITY_DATA", "../shared/data")).resolve()
    if not folder.is_dir():
        unavailable("the public data sets are missing: point PARITY_DATA at them")
    return folder
