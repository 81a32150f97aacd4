"""Frames with random edits, on a real driver under the validation layer."""

import copy
import json
import random
from collections import Counter

import pytest
from machine import results_in, tileproof

CASES = [
    "Decal.stacked/subpass_write_mask",
    "Filter.dispatch/subpass_1x",
    "LoadStore.levels_and_layers/subpass",
    "LoadStore.ops/subpass_load_none_depth",
    "Msaa.post_process_subpass/subpass_4x",
    "Tile.generated/subpass_seed_444",
    "Visibility.remapped_attachments/subpass",
]
FORMATS = ["R8G8B8A8_SRGB", "R16G16B16A16_SFLOAT", "R8_UINT", "R5G6B5_UNORM_PACK16", "D32_SFLOAT"]
# For each member that marks a kind of object, what may be set in such an object.
EDITS = {
    "plan": {"path": ["sampled", "dynamic", "local_read", "raster_order"]},
    "size": {"format": FORMATS, "samples": [1, 4], "layers": [2], "transient": [True]},
    "load": {
        "load": ["load", "clear", "dont_care", "none"],
        "store": ["store", "dont_care", "none"],
        "clear": [[0.5] * 4, [1e-40] * 4, [2, 0, 1, 0]],
    },
    "steps": {"area": [{"x": 3, "y": 1, "width": 9, "height": 6}], "on_chip_samples": [4]},
    "commands": {"has_depth": [True, False], "reads_depth": [True, False]},
    "mesh": {
        "targets": [[], [{"mask": 5}], [{"blend": "subtract", "destination": "one"}]],
        "depth": [{"test": "greater", "write": True}, {"test": "less", "slope_bias": -9}],
        "cull": ["front", "back"],
        "alpha_to_coverage": [True],
    },
}


def parts_of(value):
    if isinstance(value, dict | list):
        yield value
        for each in value.values() if isinstance(value, dict) else value:
            yield from parts_of(each)


def edit(frame, chance):
    parts = [frame, *parts_of(frame["plan"])]
    if chance.random() < 0.25:
        items = chance.choice([part for part in parts if isinstance(part, list) and part])
        taken = items.pop(chance.randrange(len(items)))
        for _ in range(chance.randrange(3)):
            items.insert(chance.randint(0, len(items)), copy.deepcopy(taken))
        return
    objects = [(p, mark) for p in parts if isinstance(p, dict) for mark in EDITS if mark in p]
    part, mark = chance.choice(objects)
    member, values = chance.choice(list(EDITS[mark].items()))
    part[member] = copy.deepcopy(chance.choice(values))


@pytest.mark.parametrize("name", CASES)
def test_an_edit_is_refused_or_is_valid_vulkan_that_a_healthy_driver_gets_right(tmp_path, name):
    saved = tmp_path / tileproof("frames", "--filter", name, "--out", tmp_path).stdout.split()[0]
    original, chance, outcomes = json.loads(saved.read_text()), random.Random(name), Counter()
    for _ in range(24):
        frame = copy.deepcopy(original)
        for _ in range(chance.randint(1, 2)):
            edit(frame, chance)
        saved.write_text(json.dumps(frame))
        options = "--out", tmp_path / "out", "--overwrite", "--validate"
        done = tileproof("run", "--frame", saved, *options)
        if done.returncode == 2:
            assert len(done.stderr.splitlines()) == 1
            outcomes["refused"] += 1
            continue
        (case,) = results_in(tmp_path / "out")["cases"]
        outcomes[case["status"]] += 1
        assert case.get("blame") != "driver", case["message"]
        assert "validation_messages" not in case["metrics"], case["message"]
    assert outcomes.keys() <= {"refused", "pass", "warn", "skip", "fail"}
    assert min(outcomes["refused"], outcomes["pass"]) >= 3, outcomes
