"""Whatever one member of a file holds, the answer is a report or one line, never a traceback."""

import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reports.folders import (
    FORMAT_1,
    MEASURED,
    real_measurements,
    real_results,
    report,
    stored_results,
    write,
)

ODD = [
    None,
    0,
    -1,
    1e308,
    1e-320,
    10**400,
    float("nan"),
    float("inf"),
    "",
    "\0",
    [],
    {},
    [None],
    ["x"],
]


def places(value, route=()):
    """One for each member, and for the first items of each list."""
    if isinstance(value, dict):
        children = value.items()
    else:
        children = enumerate(value[:12]) if isinstance(value, list) else ()
    for key, child in children:
        yield (*route, key)
        yield from places(child, (*route, key))


@pytest.mark.parametrize(
    ("source", "read"),
    [(FORMAT_1, stored_results), (FORMAT_1, real_results), (MEASURED, real_measurements)],
)
def test_no_member_breaks_a_report_or_a_gate(tmp_path, source, read):
    folder = tmp_path / "odd"
    shutil.copytree(source, folder)

    @settings(max_examples=40, derandomize=True, deadline=None, database=None)
    @given(st.sampled_from(list(places(read()))), st.sampled_from(ODD))
    def check(route, odd):
        content = parent = read()
        for key in route[:-1]:
            parent = parent[key]
        parent[route[-1]] = odd
        write(folder, content)
        for done in (report("html", folder), report("gate", source, folder)):
            assert len(done.stderr.splitlines()) == (done.exit_code == 2)

    check()
