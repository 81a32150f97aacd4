import fcntl

import pytest
from machine import shared_folder, tileproof


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker waits for the whole run, while the others go on."""
    for item in items:
        if "whole_run" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("whole_run"))


@pytest.fixture(scope="session")
def whole_run(tmp_path_factory):
    """The folder of a run of every case on a driver, made once however many tests ask for it.

    A test that asks for another driver than lavapipe 26 is marked `other_drivers`.
    """
    shared = shared_folder(tmp_path_factory)

    def run(driver):
        folder = shared / f"whole-{driver}"
        with (shared / f"{driver}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not folder.exists():
                validate = ["--validate"] if driver == "lavapipe26" else []
                done = tileproof("run", "--out", folder, *validate, driver=driver)
                (shared / f"{driver}.stderr").write_text(done.stderr)
                assert done.returncode in (0, 1), done.stdout + done.stderr
        return folder

    return run
