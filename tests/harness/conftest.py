import shutil

import pytest

from twins import Twins


@pytest.fixture
def unrecorded(tmp_path):
    return Twins(tmp_path / "project").create()


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    project = Twins(tmp_path_factory.mktemp("recorded")).create()
    project.parity("update").expect(0, "3 new")
    return project.path


@pytest.fixture
def twins(recorded, tmp_path):
    return Twins(shutil.copytree(recorded, tmp_path / "project"))
