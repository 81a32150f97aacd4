"""triggers.toml covers the layer, in words that the runner has, and the runner cannot see it."""

import re

from machine import BUILD, ROOT
from tileproof_lab.scoring.triggers import TRIGGERS, read_triggers
from tileproof_lab.simulation import WITNESSES, read_catalogue, read_table

ENTRIES = read_triggers()


def found_in(path, pattern):
    return re.findall(pattern, (ROOT / path).read_text(), re.MULTILINE | re.DOTALL)


def documented_needs():
    [section] = found_in("docs/causes.md", r"^## Needs(.*?)^## ")
    first_cells = " ".join(re.findall(r"^\| (.*?) \|", section, re.MULTILINE))
    kinds = found_in("harness/plan/ways.h", r'visit\("(\w+)"')
    return set(re.findall(r"`(\w+)`", first_cells)) | {f"recorded.{kind}" for kind in kinds}


def test_every_wrong_and_fatal_fault_has_a_trigger_and_a_witness():
    faults = {fault.name for fault in read_catalogue(BUILD) if fault.kind in ("wrong", "fatal")}
    assert set(ENTRIES) == faults
    assert {fault for fault, _ in read_table(WITNESSES)} == faults


def test_triggers_use_only_known_words():
    needs = documented_needs()
    ops = set(found_in("harness/program/tree/ops.h", r"\bX\((\w+),"))
    [paths] = found_in("harness/plan/path.h", r"TILEPROOF_ENUM\(Path, (.*?)\)")
    for name, trigger in ENTRIES.items():
        assert trigger.traits | trigger.with_implied(trigger.implies) <= needs, name
        assert set().union(*trigger.ops) <= ops, name
        assert not trigger.ops or "shader_code" in trigger.traits, name
        assert trigger.spares < set(re.findall(r"\w+", paths)), name
        assert trigger.strikes in ("always", "sometimes", "once", "at_opening"), name


def test_nothing_that_builds_the_runner_names_the_file():
    folders = [ROOT / name for name in ("harness", "cases", "cmake")]
    sources = [ROOT / "CMakeLists.txt", *(p for f in folders for p in f.rglob("*") if p.is_file())]
    assert [path for path in sources if TRIGGERS.name.encode() in path.read_bytes()] == []
