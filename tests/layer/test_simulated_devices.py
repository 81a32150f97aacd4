"""The layer's simulated devices behave as the catalogue says, asked directly."""

import subprocess

import pytest
from machine import BUILD, environment

FEEDBACK = "VK_EXT_subpass_merge_feedback"
MERGED, DISALLOWED, DEPENDENCIES, TOO_MANY, NO_ROOM, UNSPECIFIED = 0, 1, 6, 8, 9, 13


def probe(fault, *arguments):
    command = [BUILD / "tests/layer/layer_probe", *map(str, arguments)]
    return subprocess.run(command, env=environment(fault=fault), capture_output=True, text=True)


def numbers(fault, *arguments):
    done = probe(fault, *arguments)
    assert done.returncode == 0, done.stdout + done.stderr
    return [int(word) for word in done.stdout.split()]


def test_an_unknown_name_fails_instance_creation_and_is_named():
    done = probe("tiler_128,tiler_64", "-")
    assert done.stdout == "error -3\n"
    assert "unknown fault 'tiler_64'" in done.stderr


def test_a_fault_that_keeps_state_asks_for_its_file():
    done = probe("crash_once", "-")
    assert done.stdout == "error -3\n"
    assert "TILEPROOF_FAULT_STATE" in done.stderr


def test_a_hidden_extension_cannot_be_enabled():
    assert probe("no_fp16", "VK_KHR_create_renderpass2").returncode == 0
    assert probe("minimum_vulkan_1_1", "VK_KHR_create_renderpass2").stdout == "error -7\n"


def test_a_hidden_feature_cannot_be_enabled():
    assert probe("no_fp16", "-", "imageless").returncode == 0
    assert probe("minimum_vulkan_1_1", "-", "imageless").stdout == "error -8\n"


def test_the_minimal_device_keeps_multiview_and_only_mandatory_vertex_formats():
    assert numbers("minimum_vulkan_1_1", "-", "engine_limits") == [1, 6, 1, 0, 1]


def test_the_minimal_device_has_no_later_command_of_an_engine():
    later = {"vkCmdDrawIndirectCount", "vkCmdSetCullMode", "vkCmdBindVertexBuffers2"}
    later |= {"vkCmdCopyImage2", "vkCmdWaitEvents2", "vkCmdBeginRenderPass2"}
    assert commands(None) >= later
    offered = commands("minimum_vulkan_1_1")
    assert "vkCmdDispatchBase" in offered
    assert not offered & later


def commands(fault, extension="-"):
    done = probe(fault, extension, "commands")
    assert done.returncode == 0, done.stdout + done.stderr
    return set(done.stdout.split())


def test_a_lesser_device_has_only_the_commands_of_its_version_and_extensions():
    extension = "VK_KHR_create_renderpass2"
    kept = {"vkCmdDraw", "vkTrimCommandPool", "vkCreateRenderPass2KHR"}
    kept |= {"vkSetDebugUtilsObjectNameEXT", "vkCmdBeginDebugUtilsLabelEXT"}
    later = {"vkCreateRenderPass2", "vkCmdEndRendering", "vkQueueSubmit2"}
    assert commands("no_fp16", extension) >= kept | later
    assert commands("mali_g52", extension) & (kept | later) == kept


def test_a_simulated_extension_brings_its_commands_and_no_others():
    added = commands("perf_counters", "VK_KHR_performance_query") ^ commands(None)
    assert added == {"vkAcquireProfilingLockKHR", "vkReleaseProfilingLockKHR"}


@pytest.mark.parametrize(("question", "triggers"), [("mark", ""), ("mark_pass", "slow_30\n")])
def test_a_submission_of_only_a_label_is_not_timed(tmp_path, monkeypatch, question, triggers):
    log = tmp_path / "log"
    log.touch()
    monkeypatch.setenv("TILEPROOF_FAULT_LOG", str(log))
    assert probe("slow_30", "-", question).returncode == 0
    assert log.read_text() == triggers


@pytest.mark.parametrize(
    ("fault", "question", "changed"),
    [
        ("junk_from_undefined_layout", "lose_by_barrier", [0, 0, 1, 1]),
        ("junk_in_dont_care", "lose_by_pass", [0, 0, 0, 1]),
    ],
)
def test_junk_goes_to_the_levels_and_layers_that_were_lost(fault, question, changed):
    assert numbers(None, "-", question) == [0, 0, 0, 0]
    assert numbers(fault, "-", question) == changed


@pytest.mark.parametrize(
    ("fault", "attachments", "samples", "twist", "status"),
    [
        ("tiler_128", 4, 1, "none", MERGED),
        ("tiler_128", 5, 1, "none", NO_ROOM),
        ("tiler_128", 2, 4, "none", NO_ROOM),
        ("tiler_256", 2, 4, "none", MERGED),
        ("tiler_256", 8, 1, "none", MERGED),
        ("tiler_256", 9, 1, "none", TOO_MANY),
        ("tiler_256", 2, 1, "global", DEPENDENCIES),
        ("tiler_256", 2, 1, "subpass", DISALLOWED),
        ("tiler_never_merges", 2, 1, "none", UNSPECIFIED),
    ],
)
def test_a_tiler_merges_what_fits_and_says_why_not(fault, attachments, samples, twist, status):
    index = 0 if status == MERGED else 1
    answer = numbers(fault, FEEDBACK, "merge", attachments, samples, twist)
    assert answer == [index + 1, UNSPECIFIED, status, index]


def test_disallowing_on_the_pass_marks_every_subpass():
    assert numbers("tiler_256", FEEDBACK, "merge", 2, 1, "pass") == [2, DISALLOWED, DISALLOWED, 1]


def test_noncoherent_memory_is_stale_without_a_flush_or_an_invalidation():
    assert numbers(None, "-", "cached") == [7, 7, 7]
    assert numbers("noncoherent_memory", "-", "cached") == [7, 0, 0]


def test_lazy_memory_is_committed_by_a_store():
    assert numbers("lazy_memory", "-", "commit") == [0, 1]


def test_counters_are_ready_after_both_passes():
    not_ready, success, render_passes, bytes_stored = 1, 0, 1, 16 * 16 * 4
    answer = numbers("perf_counters", "VK_KHR_performance_query", "count")
    assert answer == [2, not_ready, success, render_passes, bytes_stored]


def test_counters_need_the_profiling_lock():
    done = probe("perf_counters", "VK_KHR_performance_query", "count_unlocked")
    assert done.returncode == 1
    assert "profiling lock" in done.stderr
