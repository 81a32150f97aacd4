"""Whether an engine's function that fails in one of the two records is right in the other."""

from collections.abc import Iterator

from tileproof_report.record import Record
from tileproof_report.witnesses import Witness, passing
from tileproof_report.wrong_functions import worth_naming


def hear_each_other(baseline: Record, candidate: Record) -> None:
    """Fills in `passes_on`."""
    if baseline.suite.layout.hash != candidate.suite.layout.hash:
        return
    for record, other in ((baseline, candidate), (candidate, baseline)):
        if record.wrong_functions and record.device and other.device:
            cases = other.cases.values()
            witness = Witness(
                other.device,
                other.suite.build,
                ran=frozenset(other.cases),
                passed=frozenset(case.name for case in cases if case.status in ("pass", "warn")),
                blames_layout=bool(other.wrong_functions),
            )
            for function in record.wrong_functions:
                function.passes_on = passing(function, record.device, record.suite.build, [witness])


def notes_on_functions(baseline: Record, candidate: Record) -> Iterator[str]:
    roles_of: dict[str, list[str]] = {}
    for role, record in (("baseline", baseline), ("candidate", candidate)):
        for each in worth_naming(record.wrong_functions):
            if each.passes_on:
                yield (
                    f"The {role}'s shader compiler is the suspect, as there {each.fault}. "
                    f"{each.suspicion}"
                )
            else:
                roles_of.setdefault(each.fault, []).append(role)
    for fault, roles in roles_of.items():
        yield f"In the {' and the '.join(roles)}, {fault}. That is no verdict on a driver."
