"""A real sshd on loopback, with its own keys, and cables to it that a test can cut."""

import getpass
import os
import socket
import socketserver
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

LOOPBACK = "127.0.0.1"


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__((LOOPBACK, 0), None)
        self.port = self.server_address[1]
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Cable(Server):
    """Carries connections to a port while `state` is "up". "cut" drops them, and "mute" stalls."""

    def __init__(self, far_port):
        self.far_port = far_port
        self.state = "up"
        self.refused = 0
        super().__init__()

    def finish_request(self, near, _):
        if self.state == "cut":
            self.refused += 1
            return
        with socket.create_connection((LOOPBACK, self.far_port)) as far:
            for end in (near, far):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            back = threading.Thread(target=self._carry, args=[far, near], daemon=True)
            back.start()
            self._carry(near, far)
            back.join()

    def _carry(self, source, sink):
        with suppress(OSError):
            while (block := source.recv(1 << 16)) and self.state != "cut":
                if self.state == "up":
                    sink.sendall(block)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)


class Sshd:
    def __init__(self, folder):
        self.folder = folder
        self.key = folder / "user_key"
        self.user = getpass.getuser()
        with socket.create_server((LOOPBACK, 0)) as probe:
            self.port = probe.getsockname()[1]

    def client_settings(self):
        """Whatever name ssh is given, it reaches this server and reads none of the user's files."""
        return (
            f"Host *\nHostName {LOOPBACK}\nPort {self.port}\nUser {self.user}\n"
            f"IdentityFile {self.key}\nIdentitiesOnly yes\nIdentityAgent none\n"
            f"HostKeyAlias rack\nUserKnownHostsFile {self.folder / 'known_hosts'}\n"
            "GlobalKnownHostsFile /dev/null\nKexAlgorithms curve25519-sha256\n"
        )


@contextmanager
def running_sshd(folder):
    sshd = Sshd(folder)
    for key in (sshd.key, folder / "host_key"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    (folder / "known_hosts").write_text(f"rack {(folder / 'host_key.pub').read_text()}")
    # A login script that prints, as many boards have.
    (folder / ".bashrc").write_text("echo Welcome; PS1='board$ '\n")
    (folder / ".bash_profile").write_text(". ~/.bashrc\n")
    (folder / "sshd_config").write_text(
        f"ListenAddress {LOOPBACK}:{sshd.port}\nHostKey {folder / 'host_key'}\n"
        f"AuthorizedKeysFile {sshd.key}.pub\nPidFile {folder / 'sshd.pid'}\nStrictModes no\n"
        "UsePAM no\nAuthenticationMethods publickey\nPermitUserRC no\nPrintLastLog no\n"
        f"SetEnv HOME={folder}\nAcceptEnv SCRIPT\nSubsystem sftp internal-sftp\n"
    )
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)  # Normally made by the system's service.
    command = ["/usr/sbin/sshd", "-D", "-f", folder / "sshd_config", "-E", folder / "sshd.log"]
    with subprocess.Popen(command) as process:
        try:
            wait_until(lambda: (folder / "sshd.pid").exists() or process.poll() is not None)
            assert process.poll() is None, (folder / "sshd.log").read_text()
            yield sshd
        finally:
            process.terminate()
