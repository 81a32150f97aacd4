"""What the reports expect of the runner's cases."""

from tileproof_report.record import load


def test_the_runner_marks_the_cases_that_advice_rests_on(whole_run):
    cases = load(whole_run("lavapipe26")).cases.values()
    marks = {"before_storage", "golden_difference", "stored_bytes"}
    assert marks <= {name for case in cases for name in (*case.traits, *case.metrics)}
