"""The table of features against the runner's cases."""

from tileproof_report.features import FEATURES, feature_of_trait
from tileproof_report.record import load


def test_every_topic_is_a_feature_and_every_feature_has_a_case(whole_run):
    cases = load(whole_run("lavapipe26")).cases.values()
    topics = {case.topic for case in cases} - {""}
    traits = {pair for case in cases for pair in case.traits.items()}
    shown = filter(None, (feature_of_trait(trait, frozenset([value])) for trait, value in traits))
    assert topics | {feature.id for feature in shown} == {feature.id for feature in FEATURES}


def test_the_runner_marks_the_cases_that_advice_rests_on(whole_run):
    cases = load(whole_run("lavapipe26")).cases.values()
    marks = {"before_storage", "golden_difference", "stored_bytes"}
    assert marks <= {name for case in cases for name in (*case.traits, *case.metrics)}
