"""A failure or a skip as data: its blame, rule and call, its traits, and its frame."""

import pytest

TIMEOUT = "--timeout", 0.4
COMPILE, SUBMIT = "vkCreateGraphicsPipelines", "vkQueueSubmit"
DEPTH = "D24_UNORM_S8_UINT"
TRAITS = {"path": "subpass", "samples": "4x", "depth_format": DEPTH}
RULES = {"driver": "renders", "suite": "valid_use", "host": "resources"}


def test_a_record_carries_what_the_suite_found(scripted):
    steps = "fail", "warn", "skip", "no_format", "low_limit"
    scripted.script({f"Decal.{step}/subpass": step for step in steps} | {"A.a/subpass": "pass"})
    scripted.run()
    failed, warned, *skipped, passed = scripted.results()["cases"]
    members = "blame", "rule_id", "field", "step", "on_path"
    assert [failed[name] for name in members] == ["driver", "blend", "class", "decals", "sampled"]
    assert (warned["rule_id"], warned["basis"]) == ("merging", None)
    assert "stays on chip" in warned["rule"]
    assert [case["lacks"] for case in skipped] == [
        {"kind": "extension", "name": "VK_EXT_example"},
        {"kind": "format", "name": "R8_UINT", "use": "blending"},
        {"kind": "limit", "name": "maxViews", "needed": 2, "offered": 0},
    ]
    assert {case["topic"] for case in (failed, warned, *skipped)} == {"decals"}
    assert "topic" not in passed


@pytest.mark.parametrize("jobs", [1, 3])
@pytest.mark.parametrize(
    ("steps", "blame", "call", "sentence"),
    [
        ("segv", "driver", COMPILE, f"the driver crashed with SIGSEGV in {COMPILE}"),
        ("abort", "driver", COMPILE, f"the driver crashed with SIGABRT in {COMPILE} after print"),
        ("gpu+driver_thread_segv", "driver", SUBMIT, "the driver crashed with SIGSEGV in vkQueue"),
        ("gpu+outside+driver_thread_segv", "driver", None, "the driver crashed with SIGSEGV"),
        ("hang", "driver", COMPILE, f"the driver hung for 0.4 s in {COMPILE}"),
        ("gpu+hang", "driver", SUBMIT, f"the driver hung for 0.4 s in {SUBMIT}"),
        ("lost", "driver", "vkWaitForFences", "the device was lost in vkWaitForFences: page"),
        ("outside+segv", "suite", None, "tileproof, in no Vulkan call, crashed with SIGSEGV"),
        ("outside+hang", "suite", None, "tileproof, in no Vulkan call, hung for 0.4 s"),
        ("throw", "suite", None, "the case ended in an unexpected error: a bug in a case"),
        ("no_memory", "host", None, "the machine ran out of memory"),
        ("killed", "host", COMPILE, f"the worker was killed (SIGKILL) in {COMPILE}, perhaps"),
        ("outside+terminated", "host", None, "the worker was killed (SIGTERM)"),
    ],
)
def test_the_end_of_a_worker_loses_no_data(scripted, jobs, steps, blame, call, sentence):
    bystander = "frame1+outside+sleep20"
    scripted.script(
        {"A.a/subpass": bystander, "Decal.b/subpass": f"frame2+{steps}", "A.c/subpass": bystander}
    )
    # A sanitizer's report may take longer than a short timeout.
    process = scripted.run(*(TIMEOUT if "hang" in steps else ()), jobs=jobs)
    case = scripted.cases()["Decal.b/subpass"]
    assert (case["blame"], case["rule_id"], case.get("call")) == (blame, RULES[blame], call)
    assert case["message"].startswith(sentence)
    assert (case["basis"], case["traits"], case["topic"]) == (None, TRAITS, "decals")
    assert scripted.frame_of(case) == {"case": case["name"], "frame": 2, "depth": DEPTH}
    shown = "" if blame == "driver" else f" (blame: {blame})"
    assert f"{case['status']}{shown}: Decal.b/subpass" in process.stdout.splitlines()


def test_a_crash_on_a_drivers_thread_takes_the_activity_of_the_case_on_the_gpu(scripted):
    scripted.script(
        {
            "A.a/subpass": "frame1+await2+sleep100+driver_thread_segv pass",
            "A.b/subpass": "frame3+gpu+hang pass",
        }
    )
    scripted.run(jobs=2)
    assert scripted.statuses() == ["pass", "flake"]
    case = scripted.cases()["A.b/subpass"]
    assert (case["call"], case["traits"], scripted.frame_of(case)["frame"]) == (SUBMIT, TRAITS, 3)


@pytest.mark.parametrize(
    ("attempts", "status", "frame", "files_made"),
    [
        ("fail+frame1 fail+frame2", "fail", 1, 1),
        ("pass fail+frame2 pass", "flake", 2, 1),
        ("frame1+lost fail+frame2", "crash", 1, 1),
        ("fail+frame1 frame2+lost", "crash", 2, 2),
        ("frame1+lost pass", "flake", 1, 1),
        ("invalid+frame1", "fail", 1, 1),
    ],
)
def test_the_frame_is_that_of_the_attempt_on_record(scripted, attempts, status, frame, files_made):
    scripted.script({"frame_file": "pass", "A.a/subpass": attempts, "A.b/subpass": "warn"})
    scripted.run("--repeat", 3)
    case, warned = scripted.results()["cases"]
    assert (case["status"], scripted.frame_of(case)["frame"]) == (status, frame)
    assert scripted.attempts("frame_file") == files_made
    assert "frame" not in warned


def test_frames_leave_the_pictures_their_room(scripted):
    scripted.script(
        {"frame_file": "big big pass", "A.a/subpass": "lost", "A.b/subpass": "fail"}
        | {"A.c/subpass": "fail"}
    )
    scripted.run()
    *large, last = scripted.results()["cases"]
    assert all((scripted.out / case["frame"]).stat().st_size > 16 << 20 for case in large)
    assert set(last["images"]) == {"expected", "actual"}


@pytest.mark.parametrize(
    ("steps", "part", "bug", "words"),
    [
        ("lost", "traits", "throw", "a bug in a case"),
        ("lost", "frame_file", "abort", "SIGABRT"),
        ("lost", "frame_file", "hang", "not made in 5 s"),
        ("fail", "frame_file", "throw", "a bug in a case"),
    ],
)
def test_a_bug_in_making_a_frame_costs_only_that_frame(scripted, steps, part, bug, words):
    scripted.script({part: f"{bug} pass", "A.a/subpass": steps, "A.b/subpass": steps})
    process = scripted.run("--timeout", 2)
    first, second = scripted.results()["cases"]
    assert (process.returncode, first["status"], first["blame"]) == (1, second["status"], "driver")
    assert first["traits"] == ({"path": "subpass"} if part == "traits" else TRAITS)
    assert ("frame" in first, "frame" in second) == (False, True)
    (line,) = (line for line in process.stderr.splitlines() if line.startswith("tileproof: "))
    assert line.startswith("tileproof: cannot keep the frame of A.a/subpass: ")
    assert words in line
    scripted.wait_for_no_process()
