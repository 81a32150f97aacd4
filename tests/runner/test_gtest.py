"""The runner as a plain GoogleTest program, and as other runners drive one."""

import re
from xml.etree import ElementTree

import pytest

CASES = {
    "A.passes/subpass": "chatter",
    "A.warns/subpass": "warn+hostile",
    "A.skips/subpass": "skip+hostile",
    "B.fails/sampled": "fail+hostile",
    "B.loses/sampled": "lost",
    "B.passes/sampled": "pass",
}


@pytest.fixture
def suite(scripted):
    scripted.script({"open": "chatter", "close": "chatter"} | CASES)
    return scripted


def started(process):
    return re.findall(r"^\[ RUN      \] (\S+)$", process.stdout, re.MULTILINE)


def test_the_list_reads_as_deqp_runner_reads_it(suite):
    process = suite("--gtest_list_tests")
    names = []
    for line in process.stdout.splitlines():
        assert line.strip()
        if "." in line:
            group = line
        else:
            names.append(group + line.removeprefix("  "))
    assert (names, process.returncode) == (list(CASES), 0)
    assert suite.attempts("open") == 0


def test_a_run_reads_as_deqp_runner_reads_it(suite):
    process = suite("--gtest_filter=" + ":".join(CASES))
    statuses, running = {}, None
    for word, rest in re.findall(r"\[ *(\S+) *\] (\S*)", process.stdout):
        if running:
            assert rest == running
            statuses[running], running = word, None
        elif word == "RUN":
            running = rest
    assert statuses == dict(
        zip(CASES, ["OK", "OK", "SKIPPED", "FAILED", "FAILED", "OK"], strict=True)
    )
    assert process.returncode == 1
    assert "half a line" not in process.stdout
    assert "\x1b" not in process.stdout
    assert suite.attempts("open") == 2


def test_the_run_line_is_out_before_a_crash(scripted):
    scripted.script({"A.a/subpass": "killed"})
    assert started(scripted("--gtest_filter=*")) == ["A.a/subpass"]


def test_xml_output(suite):
    suite("--gtest_output=xml:out.xml")
    tests = {
        f"{test.get('classname')}.{test.get('name')}": test
        for test in ElementTree.parse(suite.folder / "out.xml").iter("testcase")
    }
    assert list(tests) == list(CASES)
    assert "Rule: Blending" in tests["B.fails/sampled"].find("failure").text
    assert "0xdead0000" in tests["B.loses/sampled"].find("failure").text
    assert tests["A.skips/subpass"].get("result") == "skipped"
    assert "<b>" in tests["A.warns/subpass"].find("properties/property").get("value")


def test_the_text_has_the_facts_of_the_record(suite):
    lines = set(suite("--gtest_output=xml:out.xml").stdout.splitlines())
    assert {"Blame: driver", "Basis: spec", "Rule ID: blend", "Field: class"} <= lines
    assert {"Step: decals", "On path: sampled", "Lacks: extension VK_EXT_example"} <= lines
    assert {"Rule ID: renders", "Call: vkWaitForFences"} <= lines
    assert 'name="rule_id" value="merging"' in (suite.folder / "out.xml").read_text()


@pytest.mark.parametrize(
    ("steps", "blame"), [("throw", "suite"), ("no_memory", "host"), ("refuse", "driver")]
)
def test_an_exception_has_its_blame(scripted, steps, blame):
    scripted.script({"A.a/subpass": steps})
    assert f"Blame: {blame}" in scripted("--gtest_filter=*").stdout.splitlines()


@pytest.mark.parametrize(
    ("steps", "named"),
    [("gpu+segv", True), ("gpu+driver_thread_segv", True), ("gpu+outside+segv", False)],
)
def test_a_fatal_signal_names_its_call(scripted, steps, named):
    scripted.script({"A.a/subpass": steps})
    process = scripted("--gtest_filter=*")
    assert process.returncode != 0
    assert ("the driver crashed in vkQueueSubmit\n" in process.stderr) == named


def test_sharding_variables(scripted):
    scripted.script({f"A.c{i}/subpass": "pass" for i in range(3)})
    for total in 2, 4:
        shards = [
            scripted(
                "--gtest_color=no",
                variables={"GTEST_TOTAL_SHARDS": str(total), "GTEST_SHARD_INDEX": str(index)},
            )
            for index in range(total)
        ]
        assert sorted(name for shard in shards for name in started(shard)) == scripted.names
        assert {shard.returncode for shard in shards} == {0}


def test_mistakes_do_not_pass(scripted, refused):
    assert scripted("--gtest_filter=Nothing.*").returncode == 2
    assert scripted("--gtest_filtre=*").returncode == 2
    refused(scripted("--gtest_filter=*", variables={"TILEPROOF_DEVICE": "mali"}), 2, "mali")
    scripted.script({"open": "refuse", "A.a/subpass": "pass"})
    refused(scripted("--gtest_filter=*"), 3, "no Vulkan device")
