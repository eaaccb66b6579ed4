import os
from pathlib import Path

import pytest
from helpers import BOW_ONLY, QUICK, Workspace, make_tiny_encoder
from hypothesis import settings

from tweetsift.workspace.init import create_workspace

os.environ["DVC_NO_ANALYTICS"] = "1"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def _new(tmp_path_factory):
    folder = tmp_path_factory.mktemp("new")
    create_workspace(folder)
    return Workspace(folder)


@pytest.fixture(scope="session")
def finished(_new, tmp_path_factory):
    """A committed run of all three families. Tests must not change it."""
    workspace = _new.copy_to(tmp_path_factory.mktemp("finished") / "workspace")
    make_tiny_encoder(workspace / "data/encoders/tiny")
    # Without a cascade every text reaches every family.
    workspace.set(QUICK | {"ensemble.cascade": False})
    workspace.repro()
    workspace.commit()
    return workspace


@pytest.fixture(scope="session")
def _finished_bow(_new, tmp_path_factory):
    workspace = _new.copy_to(tmp_path_factory.mktemp("bow") / "workspace")
    workspace.set(BOW_ONLY | {"split.folds": 3, "bow.search_C": False})
    workspace.repro()
    workspace.commit()
    return workspace


@pytest.fixture
def new(_new, tmp_path):
    return _new.copy_to(tmp_path / "new")


@pytest.fixture
def trained(finished, tmp_path):
    return finished.copy_to(tmp_path / "trained")


@pytest.fixture
def trained_bow(_finished_bow, tmp_path):
    return _finished_bow.copy_to(tmp_path / "bow")


@pytest.fixture(scope="session")
def real_data():
    if "TWEETSIFT_REAL_DATA" not in os.environ:
        pytest.skip("TWEETSIFT_REAL_DATA does not name the folder of real data sets")
    return Path(os.environ["TWEETSIFT_REAL_DATA"])
