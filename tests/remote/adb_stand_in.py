"""A stand-in for the adb server and its phones. The `adb` program that talks to it is the real one.

The protocol and the messages follow adb's SERVICES.TXT, shell_protocol.h, acquire_one_transport in
transport.cpp, and daemon/shell_service.cpp. A phone's shell is mksh and its tools are toybox, as on
Android.
"""

import shutil
import signal
import socket
import struct
import subprocess
from contextlib import suppress
from dataclasses import dataclass, field

from remote.loopback_sshd import LOOPBACK, Server

STDIN, STDOUT, STDERR, EXIT, CLOSE_STDIN = range(5)
REFUSALS = {
    "offline": "device offline",
    "unauthorized": "device unauthorized.\nThis adb server's $ADB_VENDOR_KEYS is not set\n"
    "Try 'adb kill-server' if that seems wrong.\n"
    "Otherwise check for a confirmation dialog on your device.",
}
# Android 9 has toybox 0.7.6, whose tar gives each file to its owner in the archive unless told -o.
# The shell's user may not, and later versions try only as root.
TAR_OF_ANDROID_9 = """\
#!/bin/sh
{toolbox} tar "$@" || exit
case $1 in
  *o*) ;;
  *x*) echo "tar: chown 0:0 'tileproof': Operation not permitted" >&2; exit 1 ;;
esac
"""


@dataclass
class Phone:
    variables: dict = field(default_factory=dict)
    state: str = "device"
    features: str = "shell_v2,cmd"
    # Each entry unplugs it once, halfway through the input or output of a command that ends so.
    unplug_during: list = field(default_factory=list)


class AdbStandIn(Server):
    def __init__(self, folder):
        self.phones = {}
        self.tools = folder / "system-bin"
        self.tools.mkdir()
        self.install(shell="mksh", toolbox="toybox")
        super().__init__()
        # Given a numeric address, adb never starts a server of its own.
        self.variables = {"ADB_SERVER_SOCKET": f"tcp:{LOOPBACK}:{self.port}", "HOME": str(folder)}

    def install(self, shell, toolbox):
        for name in ("sh", "cat", "chmod", "env", "mkdir", "rm", "sleep", "tar"):
            (self.tools / name).unlink(missing_ok=True)
            (self.tools / name).symlink_to(shutil.which(shell if name == "sh" else toolbox))
        if toolbox == "toybox":
            (self.tools / "tar").unlink()
            (self.tools / "tar").write_text(TAR_OF_ANDROID_9.format(toolbox=shutil.which(toolbox)))
            (self.tools / "tar").chmod(0o755)

    def finish_request(self, client, _):
        def request():
            length = int(client.recv(4, socket.MSG_WAITALL), 16)
            return client.recv(length, socket.MSG_WAITALL).decode()

        def answer(word, text):
            client.sendall(b"%s%04x%s" % (word, len(text.encode()), text.encode()))

        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        service = request()
        if service == "host:version":
            return answer(b"OKAY", "0029")
        wants_features = service.startswith("host-serial:")
        if wants_features:
            serial = service.removeprefix("host-serial:").removesuffix(":features")
        else:
            serial = service.removeprefix("host:tport:serial:")
        phone = self.phones.get(serial)
        if not phone or phone.state != "device":
            return answer(
                b"FAIL", REFUSALS[phone.state] if phone else f"device '{serial}' not found"
            )
        if wants_features:
            return answer(b"OKAY", phone.features)
        client.sendall(b"OKAY" + struct.pack("<Q", 1))
        kind, _, command = request().partition(":")
        assert {"shell", "v2", "raw"} <= set(kind.split(","))
        client.sendall(b"OKAY")
        return self._shell(client, phone, command)

    def _shell(self, client, phone, command):
        unplug = next((word for word in phone.unplug_during if f" {word}; " in command), None)
        if unplug:
            phone.unplug_during.remove(unplug)
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        variables = {"PATH": str(self.tools), **phone.variables}
        shell = subprocess.Popen(
            [self.tools / "sh", "-c", command], env=variables, cwd="/", **pipes
        )

        fed = b""
        while (header := client.recv(5, socket.MSG_WAITALL)) and header[0] != CLOSE_STDIN:
            fed += client.recv(struct.unpack("<BI", header)[1], socket.MSG_WAITALL)
        if not header:
            shell.send_signal(signal.SIGHUP)
        output, errors = shell.communicate(
            fed[: len(fed) // 2] if unplug and len(fed) > 9999 else fed
        )
        code = shell.returncode if shell.returncode >= 0 else 0x80 | -shell.returncode
        packets = [(STDOUT, output), (STDERR, errors), (EXIT, bytes([code]))]
        if unplug:
            packets = [(STDOUT, output[: len(output) // 2])]
        with suppress(OSError):
            for stream, content in packets:
                client.sendall(struct.pack("<BI", stream, len(content)) + content)
