"""A simulated driver that accepts every call and executes nothing."""

from machine import results_in, tileproof

# They render nothing, and only ask the driver about a render pass.
ONLY_ASK = {
    "Merge.gbuffer_pass",
    "Merge.single_subpass",
    "Merge.disallowed_for_pass",
    "Merge.disallowed_for_subpass",
}


def case_of(name):
    return name.partition("/")[0]


def test_no_case_that_renders_passes(tmp_path):
    # A frame is judged alike on every path, and the evidence of a large failure takes long.
    names = [name for name in tileproof("list").stdout.split() if "x1080" not in name]
    on_subpass = {case_of(name) for name in names if "/subpass" in name}
    chosen = [n for n in names if "/subpass" in n or case_of(n) not in on_subpass]
    (tmp_path / "cases").write_text("\n".join(chosen))
    options = "--caselist", tmp_path / "cases", "--out", tmp_path / "out"
    assert tileproof("run", *options, fault="draws_nothing,tiler_128").returncode == 1

    cases = [case for case in results_in(tmp_path / "out")["cases"] if case["status"] != "skip"]
    assert {case_of(case["name"]) for case in cases} == {case_of(name) for name in names}
    assert {case_of(case["name"]) for case in cases if case["status"] != "fail"} == ONLY_ASK
    assert {(c["blame"], c["basis"]) for c in cases if c["status"] == "fail"} == {
        ("driver", "spec")
    }
