import errno
import os
import shutil
from pathlib import Path

import pytest

from tests.control.desk import MIDDLE, ZONES, Desk


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    desk.look(MIDDLE, 1)
    return desk


@pytest.fixture(scope="session")
def annas_folder(tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("anna"))
    desk.calibrate(profile="anna")
    desk.ok("zones/set", zones=ZONES)
    return desk.folder


@pytest.fixture
def anna(annas_folder, tmp_path):
    """A desk at which Anna is calibrated, with two zones."""
    desk = Desk(shutil.copytree(annas_folder, tmp_path, dirs_exist_ok=True))
    desk.look(MIDDLE, 1)
    return desk


@pytest.fixture
def version_1(tmp_path):
    """The path of a profile, in a state directory as the first release wrote it."""
    shutil.copytree(Path(__file__).parent / "state_v1", tmp_path, dirs_exist_ok=True)
    return tmp_path / "profiles/anna.json"


@pytest.fixture
def fill_disk(monkeypatch):
    """Calling it with False frees the disk again."""
    fsync = os.fsync

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    return lambda is_full=True: monkeypatch.setattr(os, "fsync", full if is_full else fsync)
