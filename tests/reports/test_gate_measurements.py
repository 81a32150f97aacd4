"""The merge budget and the frame times. The times here are simulated, from a seed."""

import numpy as np
import pytest
from reports.folders import gate, real_measurements, report, results, sections, write
from tileproof_report.gate.performance import compare_measurements
from tileproof_report.measurements import Measurements

SLOWER = "BLOCKS Slowdowns"


def measured(seed=0, noise=0.02, factor=1.0, only="", host=1.0, **members):
    """Each sitting has an offset that all frames share and one of its own. Some rounds stall."""
    dice = np.random.default_rng(seed)
    content = real_measurements() | members
    shared = dice.normal(0, noise, 6)
    for timing in content["timings"]:
        if timing["status"] == "timed":
            sittings = np.repeat(shared + dice.normal(0, noise, 6), 5)
            times = np.exp(sittings + dice.normal(0, noise, 30)) + 3 * (dice.random(30) < 0.05)
            timing["samples_ms"] = list(times * (factor if only in timing["id"] else 1))
            timing["yardstick_ms"] = [host] * 30
    return content


def alarms(old, new, percent):
    found = compare_measurements(*map(Measurements.model_validate, (old, new)), percent).findings
    return [finding.name for finding in found if finding.kind.blocks]


@pytest.mark.parametrize("noise", [0.02, 0.3])
def test_twenty_gates_of_equal_drivers_raise_no_alarm(noise):
    runs = [measured(seed, noise) for seed in range(21)]
    assert [alarms(runs[n], runs[n + 1], 10) for n in range(20)] == [[]] * 20


def test_a_slowdown_blocks_only_past_the_threshold_that_was_set(tmp_path):
    runs = measured(1), measured(2, factor=1.3)
    done = gate(tmp_path, *runs, "--max-slowdown", 10)
    assert done.exit_code == 1
    assert sections(done)[SLOWER] > 20
    assert "measure.all_frames" in done.output
    assert gate(tmp_path, *runs, "--max-slowdown", 35).exit_code == 0
    unset = gate(tmp_path, *runs)
    assert unset.exit_code == 0
    assert "cannot block without --max-slowdown" in unset.output


def test_one_slow_frame_is_named():
    slow = measured(2, factor=1.5, only="cost/store/stored")
    assert alarms(measured(1), slow, 10) == ["measure.cost/store/stored"]


def test_a_slowdown_within_the_noise_is_noted_and_passes(tmp_path):
    done = gate(tmp_path, measured(1, 0.3), measured(2, 0.3, 1.3), "--max-slowdown", 10)
    assert done.exit_code == 0
    assert "within the noise" in done.output
    assert "too noisy" in done.output


def test_times_without_any_noise_are_judged_too():
    assert alarms(measured(noise=0), measured(noise=0), 0) == []
    assert alarms(measured(noise=0), measured(noise=0, factor=1.3), 20)


def test_a_slower_host_excuses_a_driver_only_if_it_renders_on_the_cpu():
    old, new = measured(1), measured(2, factor=1.3, host=1.3)
    assert alarms(old, new, 10) == []
    new["device"]["type"] = "integrated"
    assert alarms(old, new, 10)


@pytest.mark.parametrize(
    ("bits", "heading"),
    [
        (120, "BLOCKS Smaller merge budget"),
        (0, "BLOCKS Smaller merge budget"),
        (None, "BLOCKS Smaller merge budget"),
        (256, "note Larger merge budget"),
    ],
)
def test_the_merge_budget_may_only_grow(tmp_path, bits, heading):
    done = gate(tmp_path, measured(), measured(merge_budget_bits=bits))
    assert (done.exit_code, sections(done)) == (heading.startswith("BLOCKS"), {heading: 1})


def test_a_frame_that_is_no_longer_timed_blocks():
    new = measured()
    new["timings"][0] |= {"status": "skip", "samples_ms": [], "ms": None}
    assert alarms(measured(), new, 10) == [f"measure.{new['timings'][0]['id']}"]


def with_last_frame(status, **members):
    content = measured(**members)
    if status != "absent":
        untimed = {"id": "extra", "status": status, "samples_ms": [], "ms": None}
        content["timings"].append(content["timings"][0] | untimed)
    return content


@pytest.mark.parametrize(
    ("before", "after", "heading"),
    [
        ("timed", "wrong", "BLOCKS New failures"),
        ("skip", "wrong", "BLOCKS New failures"),
        ("absent", "wrong", "BLOCKS New failures"),
        ("wrong", "wrong", "note Known failures, no worse"),
        ("wrong", "timed", "note Fixes"),
    ],
)
def test_a_wrong_frame_blocks_unless_it_was_wrong_before(tmp_path, before, after, heading):
    done = gate(tmp_path, with_last_frame(before), with_last_frame(after, seed=1))
    assert (done.exit_code, sections(done)) == (heading.startswith("BLOCKS"), {heading: 1})
    assert "measure.extra" in done.output


def test_a_wrong_frame_blocks_though_the_baseline_was_not_measured(tmp_path):
    header = {key: results()[key] for key in ("suite", "device")}
    new = write(write(tmp_path / "new", results()), with_last_frame("wrong", **header))
    done = report("gate", write(tmp_path / "old", results()), new)
    assert (done.exit_code, sections(done)) == (1, {"BLOCKS New failures": 1})


@pytest.mark.parametrize(
    ("condition", "why"),
    [
        ({"width": 512}, "width was 64 and is 512"),
        ({"tiling_settings": {"TU_DEBUG": "gmem"}}, "tiling_settings was {} and is"),
    ],
)
def test_times_under_other_conditions_are_refused(tmp_path, condition, why):
    new = measured()
    new["conditions"] |= condition
    done = gate(tmp_path, measured(), new, "--max-slowdown", 10)
    assert done.exit_code == 2
    assert why in done.stderr


@pytest.mark.parametrize("factor", [0.5, 2])
@pytest.mark.parametrize("earlier", ["baseline", "candidate"])
def test_times_of_the_released_frames_are_not_compared_with_todays(tmp_path, earlier, factor):
    runs = {"baseline": measured(1), "candidate": measured(2, factor=factor)}
    for role, content in runs.items():
        content["conditions"].pop("frame_set", None)
        if role != earlier:
            content["conditions"]["frame_set"] = 2
    why = f"the {earlier} timed the frames of an earlier tileproof"
    refused = gate(tmp_path, *runs.values(), "--max-slowdown", 10, "--allow-different-suite")
    assert (refused.exit_code, why in refused.stderr) == (2, True)
    done = gate(tmp_path, *runs.values())
    assert (done.exit_code, sections(done)) == (0, {})
    assert f"Times were not compared: {why}" in " ".join(done.output.split())
    assert "Time over all frames" not in done.output


def test_a_threshold_without_measurements_is_refused(tmp_path):
    done = gate(tmp_path, results(), results(), "--max-slowdown", 10)
    assert done.exit_code == 2
    assert "measurements.json" in done.stderr


def test_a_candidate_that_was_not_measured_gets_a_note_unless_its_times_must_be_checked(tmp_path):
    header = {key: results()[key] for key in ("suite", "device")}
    old = write(write(tmp_path / "old", results()), measured(**header))
    done = report("gate", old, write(tmp_path / "new", results()))
    assert (done.exit_code, sections(done)) == (0, {})
    assert "The candidate was not measured" in done.output
    assert report("gate", old, tmp_path / "new", "--max-slowdown", 10).exit_code == 2


def test_a_crash_in_measuring_can_be_known_but_a_cut_cannot(tmp_path):
    cut = {"complete": False, "stopped": "it ended", "budget": None, "costs": None, "timings": []}
    crash = cut | {"breakdown": {"timing": "cost/a", "path": "subpass", "status": "crash"}}
    assert gate(tmp_path, measured(**cut, notes=["a"]), measured(**cut)).exit_code == 1
    assert sections(gate(tmp_path, measured(), measured(**crash)))["BLOCKS New failures"] == 1
    runs = measured(**crash, notes=["a"]), measured(**crash)
    assert gate(tmp_path, *runs).exit_code == 0
    assert gate(tmp_path, *runs, "--max-slowdown", 10).exit_code == 2


def test_a_measurement_that_never_started_is_as_none(tmp_path):
    (write(tmp_path / "new", results()) / "measure.attempt.json").touch()
    done = gate(tmp_path, results(), results())
    assert (done.exit_code, "did not start" in done.output) == (0, True)


def test_measurements_are_not_gated_against_their_copy(tmp_path):
    done = gate(tmp_path, measured(), measured())
    assert (done.exit_code, "the same measurements" in done.stderr) == (2, True)
