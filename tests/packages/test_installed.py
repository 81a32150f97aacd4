"""The tarball and the Python package, used as on a machine that has never seen the checkout."""

import hashlib
import json
import platform
import re
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from machine import BUILD, DRIVERS, ROOT, RUNNER, VULKAN, environment, results_in

VERSION = (ROOT / "VERSION").read_text().strip()
FEW_CASES = "Decal.blending/subpass_rgba8"
ONLY_A_DRIVER = {"VK_DRIVER_FILES": str(DRIVERS["lavapipe26"])}


def run(*command, cwd, env=None, exit_code=0):
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == exit_code, done.stdout + done.stderr
    return done.stdout


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder) for path in files if "__pycache__" not in path.parts}


def pip_install(source, folder):
    """A new environment with the package in it. Its dependencies are this interpreter's."""
    prefix = folder / "venv"
    run(sys.executable, "-m", "venv", "--without-pip", prefix, cwd=folder)
    # A path file lends the libraries without running their own path files, one of which would
    # lead back to the checkout.
    site_packages(prefix).joinpath("lent.pth").write_text(str(Path(pytest.__file__).parents[1]))
    offline = ["--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir", "--no-compile"]
    pip = [prefix / "bin/python", "-m", "pip", "install", "--ignore-installed", *offline]
    run(*pip, source, cwd=folder)
    return prefix


def site_packages(prefix):
    return next(prefix.glob("lib/python*/site-packages"))


def build_python_package(kind, folder):
    run(sys.executable, "-m", "hatchling", "build", "-t", kind, "-d", folder, cwd=ROOT)
    return next(folder.glob("tileproof-*"))


def git_url_of_work_tree(folder):
    git = ["git", f"--git-dir={folder / 'tileproof.git'}", "-c", "commit.gpgsign=false"]
    run(*git, "init", "--bare", cwd=folder)
    git += [f"--work-tree={ROOT}", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    run(*git, "add", ".", cwd=ROOT)
    run(*git, "commit", "--no-verify", "--message=The work tree", cwd=ROOT)
    return f"git+{(folder / 'tileproof.git').as_uri()}"


@pytest.fixture(scope="module")
def tarball(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cpack")
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder, cwd=folder)
    return folder / f"tileproof-{VERSION}-linux-{platform.machine()}.tar.gz"


@pytest.fixture(scope="module")
def unpacked(tarball, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked") / "a folder"
    folder.mkdir()
    run("tar", "-xf", tarball, cwd=folder)
    (top,) = folder.iterdir()
    return top


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    return pip_install(build_python_package("wheel", folder), folder)


def test_the_tarball_has_a_checksum_and_one_folder(tarball):
    digest = hashlib.sha256(tarball.read_bytes()).hexdigest()
    assert Path(f"{tarball}.sha256").read_text().split() == [digest, tarball.name]
    with tarfile.open(tarball) as archive:
        tops = {name.split("/")[0] for name in archive.getnames()}
    assert tops == {tarball.name.removesuffix(".tar.gz")}


def test_cmake_install_gives_the_files_of_the_tarball(unpacked, tmp_path):
    run("cmake", "--install", BUILD, "--prefix", tmp_path, cwd=tmp_path)
    assert files_in(tmp_path) == files_in(unpacked)
    assert {path.name for path in (tmp_path / "bin").iterdir()} == {"tileproof"}
    assert {path.name for path in tmp_path.iterdir()} == {"bin", "share"}
    for name in ("docs", "layouts", "ci/examples", "tools/lava"):
        assert files_in(tmp_path / "share/tileproof" / name) == files_in(ROOT / name)


def test_every_library_in_the_runner_has_its_notice(unpacked):
    compiled_in = {path.name for path in (BUILD / "deps").iterdir()} - {
        "vulkan",
        "spirv",
        "generated",
    }
    for name in {*compiled_in, "googletest"}:
        assert "Copyright" in (unpacked / f"share/tileproof/third-party/{name}.txt").read_text()


def test_the_runner_is_stripped_and_needs_only_the_c_library(unpacked):
    elf = run("readelf", "--wide", "--dynamic", "--sections", "bin/tileproof", cwd=unpacked)
    needed = set(re.findall(r"\(NEEDED\).*\[(lib.+)\]", elf))
    assert "arc4random" not in run("readelf", "--dyn-syms", "bin/tileproof", cwd=unpacked)
    assert needed == {"libc.so.6", "libm.so.6"}
    assert not re.search(r"\.symtab|\.debug_|RPATH|RUNPATH", elf)


def test_all_three_programs_print_the_version(unpacked, from_wheel, tmp_path):
    printed = run(unpacked / "bin/tileproof", "--version", cwd=tmp_path, env={})
    assert printed.startswith(f"tileproof {VERSION} ")
    assert printed == run(RUNNER, "--version", cwd=tmp_path)
    for name in ("tileproof-lab", "tileproof-report"):
        printed = run(from_wheel / "bin" / name, "--version", cwd=tmp_path, env={})
        assert printed == f"{name} {VERSION}\n"


def test_run_explain_export_report_and_gate_outside_the_checkout(unpacked, from_wheel, tmp_path):
    def suite(out, env, exit_code):
        command = [unpacked / "bin/tileproof", "run", "--filter", FEW_CASES, "--out", out]
        run(*command, cwd=tmp_path, env=env, exit_code=exit_code)

    def report(*arguments, exit_code=0):
        program = from_wheel / "bin/tileproof-report"
        return run(program, *arguments, cwd=tmp_path, env={}, exit_code=exit_code)

    suite("baseline", ONLY_A_DRIVER, 0)
    suite("same", ONLY_A_DRIVER, 0)
    suite("broken", environment(fault="blend_alpha_as_colour"), 1)
    runner, faulty = unpacked / "bin/tileproof", environment(fault="blend_alpha_as_colour")
    run(
        runner,
        "explain",
        "--out",
        "broken",
        "--explain-seconds",
        "60",
        cwd=tmp_path,
        env=faulty,
        exit_code=1,
    )
    [cause] = json.loads((tmp_path / "broken/causes.json").read_text())["causes"]
    run(runner, "export", f"broken/{cause['frame']}", "--out", "bug", cwd=tmp_path, env=faulty)
    assert "vkCmdDraw" in (tmp_path / "bug/repro.cpp").read_text()
    report("html", "broken")
    assert cause["title"] in (tmp_path / "broken/report.md").read_text()
    report("html", "baseline")
    assert "llvmpipe" in (tmp_path / "baseline/report.html").read_text()
    report("gate", "baseline", "same")
    assert FEW_CASES in report("gate", "baseline", "broken", exit_code=1)


def test_a_shipped_layout_is_checked_built_and_run(unpacked, from_wheel, tmp_path):
    lab = [from_wheel / "bin/tileproof-lab", "layout"]
    layout = from_wheel / "share/tileproof/layouts/examples/custom.toml"
    assert "no mistakes" in run(
        *lab, "check", layout.parents[1] / "bevy.toml", cwd=tmp_path, env={}
    )
    run(*lab, "build", layout, "--out", "own", cwd=tmp_path, env={"VULKAN_SDK": str(VULKAN)})
    suite = [unpacked / "bin/tileproof", "run", "--layout", "own", "--out", "results"]
    run(*suite, "--filter", "Parity.scene/subpass_overlap", cwd=tmp_path, env=ONLY_A_DRIVER)
    assert results_in(tmp_path / "results")["suite"]["layout"]["name"] == "custom"


def test_the_wheel_holds_every_file_of_the_packages(from_wheel):
    installed = site_packages(from_wheel)
    shaders = {"glsl" / path for path in files_in(ROOT / "harness/shaders")}
    lab = files_in(ROOT / "tools/lab/tileproof_lab")
    assert files_in(installed / "tileproof_lab") == lab | shaders
    assert files_in(installed / "tileproof_report") == files_in(ROOT / "reports/tileproof_report")
    assert files_in(from_wheel / "share/tileproof/layouts") == files_in(ROOT / "layouts")


@pytest.mark.parametrize("kind", ["sdist", "git"])
def test_other_sources_install_what_the_wheel_does(kind, from_wheel, tmp_path):
    source = (
        git_url_of_work_tree(tmp_path) if kind == "git" else build_python_package(kind, tmp_path)
    )
    prefix = pip_install(source, tmp_path)
    assert files_in(prefix) == files_in(from_wheel)
    printed = run(prefix / "bin/tileproof-report", "--version", cwd=tmp_path, env={})
    assert printed == f"tileproof-report {VERSION}\n"
