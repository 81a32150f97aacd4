"""A real LAVA job on lavapipe, with this machine as the board. Needs Debian's lava-dispatcher."""

import json
import os
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest
from machine import ROOT, RUNNER, environment, tileproof
from remote.loopback_sshd import LOOPBACK, running_sshd

CASES = "Decal.*/subpass*"
FAULT = "blend_alpha_as_colour"

pytestmark = pytest.mark.skipif(
    not shutil.which("lava-run") or os.geteuid() != 0, reason="needs lava-run, and root"
)


def ssh_device(sshd):
    """What LAVA's server renders from its `ssh` device type, for this sshd."""
    config = sshd.folder / "ssh_config"
    config.write_text(sshd.client_settings())
    ssh = {"host": LOOPBACK, "port": sshd.port, "user": sshd.user, "identity_file": str(sshd.key)}
    ssh["options"] = ["-F", str(config), "-o", "LogLevel=FATAL"]
    posix = {
        "lava_test_sh_cmd": "/bin/sh",
        "lava_test_results_dir": "/lava-%s",
        "lava_test_shell_file": str(sshd.folder / "lava_environment"),
    }
    return {
        "constants": {"posix": posix, "spawn_maxread": "4092", "failure_retry": 1, "boot_retry": 1},
        "actions": {
            "deploy": {"connections": {"serial": None}, "methods": {"ssh": ssh}},
            "boot": {"connections": {"serial": None}, "methods": {"ssh": None}},
        },
        "timeouts": {},
    }


@pytest.fixture
def job_id():
    name = f"tileproof{os.getpid()}"
    yield name
    # LAVA's ssh deployment can unpack only at the top of the board's file system.
    subprocess.run(["rm", "-rf", *Path("/").glob(f"lava-{name}*")], check=True)


def test_a_shard_of_the_job_reports_each_case(tmp_path, file_server, read_yaml, job_id):
    repository = tmp_path / "repository"
    shutil.copytree(ROOT / "tools/lava", repository / "tools/lava")
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init"], ["add", "."], ["commit", "--message=The test definition"]):
        subprocess.run([*git, *words], check=True)
    with tarfile.open(file_server.folder / "tileproof.tar.gz", "w:gz", dereference=True) as archive:
        archive.add(RUNNER, "tileproof-0/bin/tileproof")

    shard_jobs = [ROOT / "tools/lava/shard-jobs", ROOT / "tools/lava/job.yaml", "2", tmp_path]
    subprocess.run(shard_jobs, check=True)
    job = read_yaml(tmp_path / "shard-2-of-2.yaml")
    (definition,) = job["actions"][2]["test"]["definitions"]
    definition["repository"] = repository.as_uri()
    variables = environment(fault=FAULT).items() - os.environ.items()
    definition["parameters"] |= {
        "TARBALL": f"{file_server.url}/tileproof.tar.gz",
        "KEEP_IN": f"{file_server.url}/results",
        "OPTIONS": f"--filter {CASES}",
        "VARIABLES": " ".join(map("=".join, variables)),
    }
    with running_sshd(tmp_path) as sshd:
        files = {"job": job, "device": ssh_device(sshd), "dispatcher": {"dispatcher_ip": LOOPBACK}}
        for name, content in files.items():
            (tmp_path / name).write_text(json.dumps(content))
        command = ["lava-run", f"--job-id={job_id}", "--output-dir=output", "--device=device"]
        with (tmp_path / "lava.log").open("w") as log:
            done = subprocess.run(
                [*command, "--dispatcher=dispatcher", "job"], cwd=tmp_path, stderr=log, check=False
            )
    log = (tmp_path / "lava.log").read_text()
    assert done.returncode == 0, log[-5000:]

    lines = (line for line in log.splitlines() if '"lvl": "results"' in line)
    (tmp_path / "results.yaml").write_text("".join(f"- {line}\n" for line in lines))
    records = [line["msg"] for line in read_yaml(tmp_path / "results.yaml")]
    told = {each["case"]: each["result"] for each in records if each["definition"] != "lava"}
    assert told.pop("result-folder") == "pass"
    names = tileproof("list", "--filter", CASES, "--shard", "2/2").stdout.split()
    assert list(told) == [name.replace("/", ".") for name in names]
    (kept,) = (file_server.folder / "results").iterdir()
    with tarfile.open(kept) as archive:
        results = json.load(archive.extractfile(kept.name.replace(".tar.gz", "/results.json")))
    assert list(told.values()) == [case["status"] for case in results["cases"]]
    assert {"pass", "fail"} <= set(told.values())
