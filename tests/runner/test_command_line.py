"""Commands, options and the choice of cases."""

import json
import random
import re
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
from machine import ROOT

NAMES = [f"{case}/{path}" for case in ("A.a", "A.b", "B.c") for path in ("sampled", "subpass")]


@pytest.fixture
def six(scripted):
    scripted.script(dict.fromkeys(NAMES, "pass"))
    return scripted


def listed(runner, *options):
    process = runner("list", *options)
    assert process.returncode == 0, process.stderr
    return process.stdout.splitlines()


def test_version_is_the_one_in_the_results(scripted):
    scripted.run()
    suite = scripted.results()["suite"]
    assert suite["version"] == (ROOT / "VERSION").read_text().strip()
    assert re.fullmatch("[0-9a-f]{16}", suite["build"])
    assert (
        scripted("--version").stdout == f"tileproof {suite['version']} (build {suite['build']})\n"
    )


def test_no_command_prints_usage(scripted):
    bare, asked = scripted(), scripted("--help")
    assert (bare.returncode, asked.returncode) == (2, 0)
    assert "Usage: tileproof" in bare.stdout == asked.stdout


@pytest.mark.parametrize(
    ("options", "word"),
    [
        (["--frobnicate"], "--frobnicate"),
        (["--repeat", "0"], "--repeat"),
        (["--repeat", "1.5"], "--repeat"),
        (["--repeat", "010"], "--repeat"),
        (["--timeout", "nan"], "--timeout"),
        (["--timeout", "-1"], "--timeout"),
        (["--resume", "--overwrite"], "--resume"),
        (["--device", "mali"], "'mali'"),
        (["--filter", "Nothing.*"], "'Nothing.*' matches no case"),
        (["--filter", ""], "no pattern"),
        (["--filter", "*/sampled", "--quick"], "--quick matches no case"),
        (["--caselist", "missing.txt"], "missing.txt"),
        (["--layout", "missing.bundle"], "missing.bundle"),
        *[(["--shard", bad], "I from 1 to N") for bad in ("0/2", "3/2", "1", "a/b", "1/2x", "1/0")],
        (["--shard", "7/7"], "empty"),
    ],
)
def test_bad_usage_gets_one_line_and_leaves_nothing(six, refused, options, word):
    refused(six.run(*options), 2, word)
    assert not six.out.exists()


def test_out_must_be_a_writable_folder(scripted, refused):
    refused(scripted("run"), 2, "--out")
    refused(scripted("run", "--out", ""), 2, "--out")
    refused(scripted("run", "--out", "script"), 2, "script", "Not a directory")
    refused(scripted("run", "--out", "script/below"), 2, "script/below")
    assert scripted("run", "--out", "new/deep folder/").returncode == 0


def test_list_needs_no_device(scripted):
    scripted.script({"open": "segv", "devices": "segv", "A.a/subpass": "segv"})
    assert listed(scripted) == ["A.a/subpass"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_list_that_could_not_be_written_is_an_error(six):
    with Path("/dev/full").open("w") as full:
        assert six("list", stdout=full).returncode == 3


def test_filters_agree_with_a_plain_model(six):
    globs = ["*", "A.*", "B.*", "*/subpass", "?.b/*", "*.[ac]/sampled", "A.a/sampled", "C.*"]
    rng = random.Random(1)
    for _ in range(40):
        wanted, unwanted = rng.sample(globs, rng.randint(0, 3)), rng.sample(globs[1:], 1)
        expected = [
            name
            for name in NAMES
            if any(fnmatchcase(name, glob) for glob in wanted or ["*"])
            and not fnmatchcase(name, unwanted[0])
        ]
        joined = ["--filter", f"{':'.join(wanted)}-{unwanted[0]}"]
        apart = [word for glob in [*wanted, f"-{unwanted[0]}"] for word in ("--filter", glob)]
        process = six("list", *rng.choice([joined, apart]))
        assert (process.stdout.split(), process.returncode) == (expected, 0 if expected else 2)


def test_quick_keeps_the_marked_cases(six):
    assert listed(six, "--quick") == NAMES[1::2]


@pytest.mark.parametrize("count", [1, 2, 4, 6])
def test_shards_together_are_the_whole(six, count):
    shards = [listed(six, "--shard", f"{i + 1}/{count}") for i in range(count)]
    assert sorted(name for shard in shards for name in shard) == NAMES
    assert max(map(len, shards)) - min(map(len, shards)) <= 1
    six.run("--shard", f"{count}/{count}")
    assert list(six.cases()) == shards[-1]
    assert six.results()["complete"]


@pytest.mark.parametrize(
    "saved",
    [
        b"A.a/subpass\nB.c/sampled\n",
        b"\xef\xbb\xbfA.a/subpass\r\nB.c/sampled",
        b"A.a/subpass\rB.c/sampled\r",
        b"# flaky on Monday\n\n  b.C/SAMPLED\t# again\nA.a/subpass \nA.a/subpass\n\n",
    ],
)
def test_caselists_as_people_save_them(six, saved):
    (six.folder / "list.txt").write_bytes(saved)
    assert listed(six, "--caselist", "list.txt") == ["A.a/subpass", "B.c/sampled"]


@pytest.mark.parametrize(
    ("saved", "words"),
    [
        (b"A.a/subpass\r\n\r\nA.z/subpass\r\n", "list.txt:3: there is no case 'A.z/subpass'"),
        ("A.a/subpass\n".encode("utf-16"), "UTF-16"),
        (b"# nothing\n", "names no case"),
        (b"\n" * (9 << 20), "8 MiB"),
    ],
    ids=["unknown", "utf16", "empty", "huge"],
)
def test_bad_caselists_name_the_cause(six, refused, saved, words):
    (six.folder / "list.txt").write_bytes(saved)
    refused(six("list", "--caselist", "list.txt"), 2, words)


def test_devices_are_as_the_results_record_them(scripted):
    scripted.run()
    assert json.loads(scripted("devices", "--json").stdout) == [scripted.results()["device"]]
    assert scripted("devices").stdout.startswith("0: Scripted GPU (script 1.0, Vulkan 1.1.0)\n")


@pytest.mark.parametrize(
    ("step", "words"),
    [("refuse", "no Vulkan device"), ("killed", "SIGKILL"), ("spawn+hang", "hung for 0.3 s")],
)
def test_devices_survives_the_driver(scripted, refused, step, words):
    scripted.script({"devices": step})
    refused(scripted("devices", "--timeout", 0.3), 3, words)
    scripted.wait_for_no_process()


def test_frames_writes_a_file_for_each_frame_of_the_chosen_cases(scripted):
    scripted.script(dict.fromkeys(["A.a/subpass", "A.b/sampled", "B.c/subpass"], "pass"))
    process = scripted("frames", "--out", "saved", "--filter", "A.*")
    names = ["A.a.subpass.json", "A.b.sampled.1.json", "A.b.sampled.2.json"]
    assert (process.returncode, process.stdout.split()) == (0, [f"saved/{name}" for name in names])
    assert json.loads((scripted.folder / "saved" / names[2]).read_text())["frame"] == 1
    assert (scripted.folder / "saved/frame.schema.json").exists()


def test_golden_writes_a_png_for_each_scene(scripted):
    assert scripted("golden", "--out", "a/b").returncode == 0
    assert (scripted.folder / "a/b/gallery.png").read_bytes().startswith(b"\x89PNG")


def test_an_option_outranks_its_variable(scripted, refused):
    variables = {"TILEPROOF_DEVICE": "mali"}
    refused(scripted.run(variables=variables), 2, "mali")
    assert scripted.run("--device", 0, variables=variables).returncode == 0
