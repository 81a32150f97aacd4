"""Waivers: what they cover, when they lapse, and how mistakes in their files are named."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from reports.folders import FAIL, PARITY, gate, results, sections

TODAY = datetime.now(UTC).date()


def waiver(**members):
    keys = {"case": '"Parity.*"', "reason": '"Known"', "ticket": '"GFX-1"', "expires": "2999-01-01"}
    return "[[waiver]]\n" + "".join(f"{k} = {v}\n" for k, v in (keys | members).items() if v)


def gate_with(folder, text, old=None, new=None):
    (folder / "waivers.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    runs = old or results(), new or results({PARITY: FAIL})
    return gate(folder, *runs, "--waivers", folder / "waivers.toml")


@pytest.mark.parametrize(
    ("members", "state"),
    [
        ({}, "used for 1 change"),
        ({"case": '"parity.SCENE"'}, "used for 1 change"),
        ({"case": '["Msaa.*", "*/subpass_*"]'}, "used for 1 change"),
        ({"device": '"LLVMpipe"', "driver": '"22.3.*"'}, "used for 1 change"),
        ({"device": '"10005:0000"', "driver": '"Mesa 22*"'}, "used for 1 change"),
        ({"changes": '"new_failure"', "ticket": "1234"}, "used for 1 change"),
        ({"expires": TODAY + timedelta(1)}, "used for 1 change"),
        ({"expires": TODAY - timedelta(1)}, "expired"),
        ({"case": '"Msaa.*"'}, "unused"),
        ({"changes": '["worse", "lost"]'}, "unused"),
        ({"device": '"Mali*"'}, "for another driver"),
        ({"driver": '"26.*"'}, "for another driver"),
    ],
)
def test_a_waiver_applies_only_where_all_of_it_matches(tmp_path, members, state):
    done = gate_with(tmp_path, waiver(**members))
    assert done.exit_code == (0 if state.startswith("used") else 1)
    assert f"Waiver {state}:" in done.output
    assert f"| {state} |" in (tmp_path / "new/gate.md").read_text()
    assert f">{state}<" in (tmp_path / "new/gate.html").read_text()


def test_other_failures_still_block(tmp_path):
    new = results({PARITY: FAIL, "Msaa.lighting/subpass_4x": FAIL})
    done = gate_with(tmp_path, waiver(), new=new)
    assert (done.exit_code, sections(done)) == (1, {"BLOCKS New failures": 1})
    assert "1 waived" in done.output


def test_a_waiver_of_a_known_failure_is_not_called_unused(tmp_path):
    done = gate_with(tmp_path, waiver(), old=results({PARITY: FAIL}))
    assert "Waiver used for 1 known fault" in done.output


def test_nor_is_one_of_a_loss_that_lasts_on_later_drivers(tmp_path):
    text = waiver(changes='"lost"', device='"llvmpipe"', driver='"1.*"')
    done = gate_with(tmp_path, text, results({PARITY: SKIP}), results({PARITY: SKIP}))
    assert "Waiver used for 1 known fault" in done.output
    assert gate_with(tmp_path, text, results(), results({PARITY: SKIP})).exit_code == 1


def test_an_unfinished_run_cannot_be_waived(tmp_path):
    assert (
        gate_with(tmp_path, waiver(case='"*"'), new=results() | {"complete": False}).exit_code == 1
    )


def test_a_file_saved_on_windows_means_the_same(tmp_path):
    assert (
        gate_with(tmp_path, ("\n" + waiver()).replace("\n", "\r\n").encode("utf-8-sig")).exit_code
        == 0
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (waiver(reason=None), "waiver 1: 'reason' is missing"),
        (
            waiver() + waiver(devise='"x"'),
            "waiver 2: unknown key 'devise' (did you mean 'device'?)",
        ),
        (waiver().replace("[[waiver]]", "[[waivers]]"), "did you mean 'waiver'?"),
        (waiver().replace("[[waiver]]", "[waiver]"), "starts with [[waiver]]"),
        (waiver(expires='"01/02/2027"'), "a date such as 2027-03-31"),
        (waiver(driver="26.10"), "'driver' must be text in quotes"),
        (waiver(case="[]"), "'case' must be text in quotes, and not empty"),
        (waiver(changes='"incomplete"'), "'changes' must be among new_failure"),
        (waiver(case="Parity.*"), "line 2"),
        (waiver(ticket="9" * 5000), "a number that is too long"),
        (waiver(ticket="0x" + "f" * 5000), "a number that is too long"),
        (waiver(changes="0x" + "f" * 5000), "must be among"),
        (waiver(expires="0x" + "f" * 5000), "a date such as"),
        (waiver(case="[" * 5000), "nested too deeply"),
        (waiver().encode("utf-16"), "not UTF-8"),
        ("#" * (2 << 20), "larger than the limit of 1 MiB"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_mistake_is_named_in_one_line(tmp_path, text, cause):
    done = gate_with(tmp_path, text)
    assert done.exit_code == 2
    [line] = done.stderr.splitlines()
    assert "waivers.toml" in line
    assert cause in line


EXPIRED = {"expires": TODAY - timedelta(1)}
SKIP = {"status": "skip"}
UNMERGED = {"status": "warn", "rule_id": "merging"}


@pytest.mark.parametrize(
    ("text", "state", "blocks"),
    [
        (waiver(**EXPIRED), FAIL, True),
        (waiver(**EXPIRED, changes='"worse"'), FAIL, True),
        (waiver(**EXPIRED, driver='"22.3.*"'), FAIL, True),
        (waiver(**EXPIRED, device='"llvmpipe"', driver='"1.*"'), FAIL, True),
        (waiver(**EXPIRED, changes='"lost"'), SKIP, True),
        (waiver(**EXPIRED, case=f'"{PARITY}"'), SKIP, True),
        (waiver(**EXPIRED, changes='"unmerged"'), UNMERGED, True),
        (waiver(**EXPIRED) + waiver(), FAIL, False),
        (waiver(**EXPIRED, changes='"lost"') + waiver(), SKIP, False),
        (waiver(**EXPIRED), {}, False),
        (waiver(**EXPIRED), SKIP, False),
        (waiver(**EXPIRED, device='"Mali*"'), FAIL, False),
        (waiver(**EXPIRED, driver='"1.*"'), FAIL, False),
        (waiver(**EXPIRED, case='"Msaa.*"'), FAIL, False),
    ],
    ids=range(14),
)
def test_accepting_a_baseline_does_not_defeat_a_waivers_date(tmp_path, text, state, blocks):
    runs = (
        results({PARITY: state}),
        results({PARITY: state}, driver_version=26 << 22, driver_info=""),
    )
    done = gate_with(tmp_path, text, *runs)
    assert done.exit_code == blocks
    if blocks:
        assert sections(done) == {"BLOCKS Waivers that expired before a fix": 1}
        renewal = json.loads((tmp_path / "new/gate.json").read_text())["ready_waiver"]
        assert gate_with(tmp_path, text.rstrip() + renewal, *runs).exit_code == 0
