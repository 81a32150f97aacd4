"""Wrong packed bits that are the device's legal rounding."""

from reports.folders import FAIL, PATHS, report, results, write
from tileproof_report.advice import advise
from tileproof_report.record import load

ROUNDED = {"status": "warn", "rule_id": "packed_bits"}
BROKEN_BY_ROUNDING = FAIL | {"basis": "contract", "rule_id": "packed_bits"}


def on_every_path(members, *tests):
    return {test.format(path): members for test in tests for path in PATHS}


def advice_on(folder, changes):
    return advise(load(write(folder, results(changes))))


def test_legal_rounding_is_one_entry_that_says_what_to_do(tmp_path):
    changes = on_every_path(ROUNDED, "Decal.stacked/{}", "Decal.depth_tested/{}", "Filter.a/{}")
    advice = advice_on(tmp_path, changes)
    [entry] = advice.warnings
    assert (*entry.features, entry.tally) == ("unorm_packed_bits", "15 warnings")
    assert advice.verdict == "safe"
    assert "UINT attachment" in report("html", tmp_path).output
    for name in ("report.html", "report.md"):
        assert (tmp_path / name).read_text().count("Keep them in a UINT attachment") == 1


def test_failures_by_legal_rounding_share_that_entry_and_it_excuses_none(tmp_path):
    changes = on_every_path(ROUNDED, "Decal.stacked/{}")
    changes |= on_every_path(BROKEN_BY_ROUNDING, "Decal.depth_tested/{}", "Filter.a/{}")
    advice = advice_on(tmp_path, changes)
    [entry] = advice.warnings
    assert (*entry.features, entry.tally) == ("unorm_packed_bits", "10 failures and 5 warnings")
    assert (advice.verdict, advice.avoid) == ("unsafe", [])


def test_warnings_with_one_feature_and_condition_are_one_entry(tmp_path):
    changes = on_every_path(
        {"status": "warn", "topic": "decals"}, "Decal.stacked/{}", "Decal.depth_tested/{}"
    )
    [entry] = advice_on(tmp_path, changes).warnings
    assert (entry.text, entry.tally) == ("Decals", "10 warnings")
