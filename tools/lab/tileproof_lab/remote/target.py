"""A device's name on the command line, and the program that reaches its shell."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from tileproof_lab.errors import InputError

SCHEMES = ("adb:", "ssh:")


@dataclass(frozen=True)
class Target:
    name: str

    def __post_init__(self) -> None:
        if not (self.name.startswith(SCHEMES) and self.address and self.address.isprintable()):
            raise InputError(f"'{self.name}' is not a target; write adb:SERIAL or ssh:HOST")

    @property
    def program(self) -> str:
        return self.name.partition(":")[0]

    @property
    def address(self) -> str:
        return self.name.partition(":")[2]

    @property
    def scratch_folder(self) -> str:
        return "/data/local/tmp" if self.program == "adb" else "/var/tmp"

    @property
    def folder_name(self) -> str:
        """Safe on any file system, and different for each target."""
        plain = "-".join(re.findall(r"[A-Za-z0-9_.]+", self.address))[:60].rstrip(".")
        if plain != self.address:
            plain += "-" + hashlib.sha256(ascii(self.address).encode()).hexdigest()[:8]
        return f"{self.program}-{plain}"

    def command(self, script: str, ssh_config: Path | None) -> list[str]:
        """Both programs hand the script to the device's shell as it is. -T keeps bytes intact."""
        if self.program == "adb":
            return ["adb", "-s", self.address, "shell", "-T", script]
        config = ["-F", str(ssh_config)] if ssh_config else []
        destination = self.name if self.address.startswith("//") else self.address
        return ["ssh", *config, "-T", "-C", "-o", "BatchMode=yes", "--", destination, script]
