"""Which merge feedback says whether a G-buffer stays on chip."""

from tileproof_report.case import Case


def could_merge(case: Case) -> bool:
    """Other cases check the feedback on a lone subpass, or on a pass that forbids merging."""
    return len(case.texts("merge_statuses")) > 1 and "merging_disallowed" not in case.traits


def has_wrong_feedback(case: Case) -> bool:
    """The feedback contradicts itself or the pass, so it does not tell what merged."""
    return case.failing and case.rule_id == "merge_feedback"
