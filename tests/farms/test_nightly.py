"""Follows the commands of docs/nightly.md, with lavapipe 22 as the driver that got worse."""

import json
import re
import subprocess

from machine import BUILD, ROOT, RUNNER, environment

STEPS = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/nightly.md").read_text(), re.DOTALL)
# A few cases stand in for the suite.
SETUP = f"""set -e
PATH=$PATH:{BUILD / "bin"}
tileproof() {{ {RUNNER} "$@" --filter 'Tile.resolved_area/*:Parity.scene/*_gallery'; }}
"""


def test_the_walk_through_works_as_written(tmp_path):
    first, nightly, triage, waive, accept, upgrade = STEPS

    def follow(step, driver="lavapipe22", **variables):
        command = ["bash", "-c", SETUP + step]
        env = environment(driver) | variables
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    assert follow(first, "lavapipe26")[0] == 0
    assert follow(nightly, "lavapipe26")[0] == 0
    code, said = follow(nightly, VK_DRIVER_FILES=str(tmp_path / "absent.json"))
    assert (code, "absent.json" in said) == (1, True)
    code, said = follow(nightly.splitlines()[-1])
    assert (code, "did not start" in said) == (1, True)

    code, said = follow(nightly)
    assert (code, "New failures" in said) == (1, True)
    assert [follow(step)[0] for step in (triage, waive, accept, nightly)] == [0] * 4

    stored = tmp_path / "baseline/results.json"
    earlier = json.loads(stored.read_text())
    earlier["suite"]["build"] = "f00d"
    earlier["cases"] = [case for case in earlier["cases"] if case["status"] != "fail"]
    earlier["suite_cases"] = [case["name"] for case in earlier["cases"]]
    stored.write_text(json.dumps(earlier))
    assert follow(nightly)[0] == 2
    code, said = follow(upgrade)
    assert (code, "new to the suite" in said) == (0, True)
