import pytest
from machine import tileproof


@pytest.fixture(scope="session")
def whole_run(tmp_path_factory):
    """The folder of a run of every case on a driver, made once however many tests ask for it."""
    folders = {}

    def run(driver):
        if driver not in folders:
            folders[driver] = tmp_path_factory.mktemp(driver)
            validate = ["--validate"] if driver == "lavapipe26" else []
            done = tileproof("run", "--out", folders[driver], *validate, driver=driver)
            assert done.returncode in (0, 1), done.stdout + done.stderr
        return folders[driver]

    return run
