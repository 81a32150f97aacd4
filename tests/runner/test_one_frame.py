"""`run --frame`."""

import subprocess

import pytest

FILE = "it's a frame.json"
FRAME = "--frame", FILE


@pytest.fixture
def saved(scripted):
    scripted.script({"Frame.file/subpass": "pass", "Frame.file/local_read": "fail"})
    (scripted.folder / FILE).write_text("{}")
    return scripted


def test_a_frame_is_one_case(saved, schema):
    assert saved.run(*FRAME, "--repeat", 3, "--validate", "--device", 0).returncode == 0
    results = saved.results()
    (case,) = results["cases"]
    assert (case["name"], case["attempts"]) == ("Frame.file/subpass", 3)
    assert results["suite"]["layout"]["name"] == "frame"
    assert results["device"]["layers"] == ["validation"]
    assert results["run"]["selection"]["frame"] == FILE
    assert "path" not in results["run"]["selection"]

    assert saved.run(*FRAME, "--path", "LOCAL_READ", "--overwrite").returncode == 1
    assert list(saved.cases()) == ["Frame.file/local_read"]
    selection = saved.results()["run"]["selection"]
    assert selection["path"] == "local_read"
    members = schema["$defs"]["run"]["properties"]["selection"]["properties"]
    assert set(selection) == set(members) - {"recording", "frames", "minutes", "layout_only"}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--path", "subpass"], "--frame"),
        ([*FRAME, "--path", "tiled"], "'tiled' is not one of sampled, subpass"),
        ([*FRAME, "--filter", "*"], "takes no --filter"),
        ([*FRAME, "--caselist", "script"], "takes no --filter, --caselist"),
        ([*FRAME, "--quick"], "--quick"),
        ([*FRAME, "--shard", "1/1"], "--shard"),
        ([*FRAME, "--layout", "script"], "--layout"),
        (["--frame", "missing.json"], "missing.json"),
        (["--frame", ""], "cannot read"),
        (["--frame", "script"], "script is not a frame"),
    ],
)
def test_bad_usage_gets_one_line_and_leaves_nothing(saved, refused, options, words):
    refused(saved.run(*options), 2, words)
    assert not saved.out.exists()


def test_a_run_never_replaces_its_own_frame_file(scripted, refused):
    scripted.script({"A.a/subpass": "fail"})
    scripted.run()
    frame = scripted.out / scripted.cases()["A.a/subpass"]["frame"]
    (scripted.folder / "link.json").symlink_to(frame)
    (scripted.folder / "shortcut").symlink_to(scripted.out)
    for spelling in frame, frame.relative_to(scripted.folder), "link.json":
        for out in scripted.out, "./out/", "shortcut":
            refused(scripted("run", "--frame", spelling, "--out", out, "--overwrite"), 2, "lies in")

    # The folder of the pictures may be a link to another disk.
    (scripted.out / "images").rename(scripted.folder / "elsewhere")
    (scripted.out / "images").symlink_to(scripted.folder / "elsewhere")
    refused(scripted.run("--frame", frame, "--overwrite"), 2, "lies in")
    (scripted.out / "results.json").unlink()
    refused(scripted.run("--frame", frame), 2, "lies in")
    assert frame.exists()

    (scripted.out / "mine.json").write_text("{}")
    assert scripted.run("--frame", "out/mine.json").returncode == 0
    refused(scripted.run("--frame", "out/mine.json", "--overwrite"), 2, "lies in")
    (scripted.folder / "outside.json").write_text("{}")
    assert scripted.run("--frame", "out/../outside.json", "--overwrite").returncode == 0


def test_resume_keeps_to_the_frame_and_its_path(saved, refused):
    saved.script({"Frame.file/dynamic": "hang pass"})
    process = saved.run_until("Frame.file/dynamic", *FRAME, "--path", "dynamic")
    process.terminate()
    process.communicate()
    (saved.folder / "other.json").write_text("{ }")
    refused(saved.run("--resume", "--frame", "other.json"), 2, "cannot go on with frame")
    refused(saved.run("--resume", *FRAME, "--path", "sampled"), 2, "--path sampled")
    refused(saved.run("--resume", "--layout", "script"), 2, "--layout")
    assert saved.run("--resume").returncode == 0
    assert list(saved.cases()) == ["Frame.file/dynamic"]
    assert saved.run("--resume", *FRAME, "--path", "dynamic").returncode == 0


def test_a_run_of_cases_is_not_resumed_with_a_frame(saved, refused):
    saved.run()
    refused(saved.run("--resume", *FRAME), 2, "began without --frame")


@pytest.mark.parametrize(
    ("file", "rerun"), [(FILE, "results-repro"), ("results-repro/f.json", "results-repro-frame")]
)
def test_the_reproduce_command_takes_the_same_frame(saved, read_results, file, rerun):
    (saved.folder / "results-repro").mkdir()
    (saved.folder / file).write_text("{}")
    saved.run("--frame", file, "--path", "local_read")
    shell = ["sh", "-c", saved.cases()["Frame.file/local_read"]["reproduce"]]
    again = subprocess.run(shell, cwd=saved.folder, env=saved.environment, check=False)
    assert again.returncode == 1
    selection = read_results(saved.folder / rerun)["run"]["selection"]
    assert selection == saved.results()["run"]["selection"]
