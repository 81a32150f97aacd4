"""The table of features against the runner's cases and the manual."""

from fnmatch import filter as matching

from machine import ROOT, tileproof
from tileproof_report.features import FEATURES


def test_every_test_that_a_feature_names_exists():
    tests = {name.partition("/")[0] for name in tileproof("list").stdout.split()}
    globs = [glob for feature in FEATURES for glob in feature.tests.split()]
    assert [glob for glob in globs if not matching(tests, glob)] == []


def test_the_manual_lists_every_feature():
    manual = (ROOT / "docs/reports.md").read_text()
    assert [feature.id for feature in FEATURES if f"`{feature.id}`" not in manual] == []
