"""One command on a device, over a link that may drop or fall silent at any moment."""

import os
import re
import secrets
import shlex
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from tileproof_lab.remote.target import Target

_LONGEST_MESSAGE = 300


class LinkDownError(Exception):
    """No whole answer came. The command may or may not have run."""


class DeviceError(Exception):
    """The device answered, and could not do what was asked."""


@dataclass(frozen=True)
class Link:
    target: Target
    ssh_config: Path | None
    silence: float  # Seconds without a byte either way, after which the link counts as down.

    def run(self, words: list[str], feed: bytes = b"") -> bytes:
        # The exit code of adb or ssh cannot tell the link's failure from the command's, and adb
        # from before 2024 exits 0 when it is cut off. So the answer is framed, which also sheds
        # whatever a login script prints.
        mark = secrets.token_hex(8)
        script = f"echo {mark}; {shlex.join(words)}; echo {mark} $?"
        output, errors = self._exchange(shlex.join(["sh", "-c", script]), feed)
        said = " ".join(errors.decode(errors="replace").split())[-_LONGEST_MESSAGE:]
        answer = re.search(rf"{mark}\n(.*){mark} (\d+)\n".encode(), output, re.DOTALL)
        if not answer:
            raise LinkDownError(said or "the link dropped")
        if int(answer[2]) != 0:
            raise DeviceError(said or f"a command ended with status {int(answer[2])}")
        return answer[1]

    def _exchange(self, script: str, feed: bytes) -> tuple[bytes, bytes]:
        # Files, because a server that adb or ssh leaves behind would hold a pipe open.
        with (
            tempfile.TemporaryFile() as source,
            tempfile.TemporaryFile() as output,
            tempfile.TemporaryFile() as errors,
        ):
            source.write(feed)
            source.seek(0)
            command = self.target.command(script, self.ssh_config)
            # In a session of its own, so that Ctrl-C leaves it able to stop the run.
            with subprocess.Popen(
                command, stdin=source, stdout=output, stderr=errors, start_new_session=True
            ) as process:
                self._wait_while_moving(process, (source, output))
            output.seek(0)
            errors.seek(0)
            return output.read(), errors.read()

    def _wait_while_moving(
        self, process: subprocess.Popen[bytes], files: tuple[IO[bytes], ...]
    ) -> None:
        moved, moved_at = 0, time.monotonic()
        while process.returncode is None:
            if (total := sum(os.lseek(f.fileno(), 0, os.SEEK_CUR) for f in files)) != moved:
                moved, moved_at = total, time.monotonic()
            elif time.monotonic() - moved_at > self.silence:
                process.kill()
                raise LinkDownError(f"no answer for {self.silence:g} s")
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.05)
