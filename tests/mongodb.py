"""A MongoDB server for tests: a real mongod if one is on PATH, else a wire-protocol stand-in."""

import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for_port(port, process, seconds=60):
    deadline = time.monotonic() + seconds
    while process.poll() is None and time.monotonic() < deadline:
        try:
            socket.create_connection(("127.0.0.1", port)).close()
            return
        except OSError:
            time.sleep(0.05)
    raise RuntimeError(f"{process.args} did not start")


@contextmanager
def running_mongodb(folder, port=None):
    port = port or free_port()
    if shutil.which("mongod"):
        command = ["mongod", "--bind_ip", "127.0.0.1", "--nounixsocket", "--dbpath", folder]
    else:
        command = [sys.executable, "-m", "secantus", "--standalone", "--sync-on-commit"]
        command += ["--host", "127.0.0.1", "--storage-path", folder]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*command, "--port", str(port)], **quiet) as server:
        try:
            wait_for_port(port, server)
            yield f"mongodb://127.0.0.1:{port}"
        finally:
            server.kill()


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with running_mongodb(sys.argv[1]) as uri:
        print(uri, flush=True)
        signal.pause()
