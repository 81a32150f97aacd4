import json
import subprocess
import tarfile
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from machine import BUILD


@pytest.fixture(scope="session")
def scripted_tarball(tmp_path_factory):
    """Laid out as the real one, with the runner whose cases do what the file $SCRIPT says."""
    file = tmp_path_factory.mktemp("tarball") / "tileproof.tar.gz"
    with tarfile.open(file, "w:gz", compresslevel=1, dereference=True) as archive:
        archive.add(BUILD / "tests/runner/scripted_tileproof", "tileproof-0/bin/tileproof")
    return file


@pytest.fixture
def file_server(tmp_path):
    """Serves a folder on loopback, and takes a PUT into any folder of it that exists."""
    folder = tmp_path / "served"
    (folder / "results").mkdir(parents=True)

    class Handler(SimpleHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def __init__(self, *arguments):
            super().__init__(*arguments, directory=folder)

        def do_PUT(self):
            content = self.rfile.read(int(self.headers["Content-Length"]))
            file = folder / self.path.lstrip("/")
            if file.parent.is_dir():
                file.write_bytes(content)
            self.send_response(201 if file.exists() else 404)
            self.send_header("Content-Length", "0")
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        server.folder, server.url = folder, f"http://127.0.0.1:{server.server_port}"
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def read_yaml():
    """With the system's Python, which has PyYAML because lava-common does."""

    def read(file):
        script = "import json, sys, yaml; json.dump(yaml.safe_load(sys.stdin), sys.stdout)"
        command = ["/usr/bin/python3", "-c", script]
        return json.loads(subprocess.check_output(command, input=file.read_bytes()))

    return read
