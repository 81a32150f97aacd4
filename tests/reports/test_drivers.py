"""The phones' values are from the Vulkan Hardware Database (vulkan.gpuinfo.org), CC BY 4.0."""

from itertools import permutations

import pytest
from tileproof_report.drivers import driver_version, gpus_among, same_gpu
from tileproof_report.results import Device


def device(**members):
    return Device(**{"name": "GPU", "vendor_id": 1, "device_id": 1, "driver_version": 0, **members})


@pytest.mark.parametrize(
    ("driver_id", "raw", "info", "version"),
    [
        (8, 2150780929, "Driver Build: 3fb0e4b352\nDate: 02/12/25\n", "512.805.1"),
        (9, 222298112, "v1.r53p0-00eac0.824c4f31403fb1fbf8ee1042422c2129", "r53p0"),
        (9, 109051904, "", "r26p0"),
        (9, 0xA7C3F1E2, "", "0xa7c3f1e2"),
        (7, 6620798, "24.2@6620798", "24.2@6620798"),
        (21, 100675593, "Driver version: 24.3.9, git hash: e5014ade39 ", "24.3.9"),
        (4, 580 << 22 | 95 << 14 | 5 << 6, "", "580.95.05"),
        (5, 101 << 14 | 5522, "", "101.5522"),
        (14, 10211, "", "1.2.11"),
        (13, 1, "Mesa 22.3.6 (LLVM 15.0.6)", "22.3.6"),
    ],
)
def test_versions_read_as_their_vendors_write_them(driver_id, raw, info, version):
    assert (
        driver_version(device(driver_id=driver_id, driver_version=raw, driver_info=info)) == version
    )


def test_a_driver_without_an_id_is_known_by_its_vendor():
    assert driver_version(device(vendor_id=0x13B5, driver_version=109051904)) == "r26p0"


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("llvmpipe (LLVM 15.0.6, 256 bits)", "llvmpipe (LLVM 23.1.1, 256 bits)", True),
        ("Mali-G52", "Mali-G52 MC2", True),
        ("Mali-G52 MC1", "Mali-G52 MC2", False),
        ("Adreno (TM) 610", "Adreno (TM) 750", False),
    ],
)
def test_a_new_driver_may_rename_its_gpu_a_little(one, other, same):
    assert same_gpu(device(name=one), device(name=other)) == same


@pytest.mark.parametrize(
    "gpus",
    [
        {"Mali-G52": "Mali-G52 MC2", "Mali-G52 MC2": "Mali-G52 MC2"},
        {"Mali-G52": "Mali-G52", "Mali-G52 MC2": "Mali-G52 MC2", "Mali-G52 MC4": "Mali-G52 MC4"},
        {"A": "A B C", "A B": "A B C", "A B C": "A B C", "D": "D"},
        {"A (1)": "A (1)", "A (2)": "A (1)", "A B": "A B", "A C": "A C"},
    ],
)
def test_a_short_name_joins_the_one_gpu_that_it_can_be_in_any_order(gpus):
    for names in permutations(gpus):
        found = gpus_among(device(name=name) for name in names)
        assert {name: fullest.name for (_, name), fullest in found.items()} == gpus


def test_equal_names_with_other_ids_are_other_gpus():
    found = gpus_among([device(name="A"), device(name="A B", device_id=2)])
    assert sorted(each.name for each in found.values()) == ["A", "A B"]
