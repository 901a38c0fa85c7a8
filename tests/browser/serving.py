"""A real server on loopback and a real browser, for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def browser_path():
    names = [os.environ.get("COVDASH_BROWSER"), "chromium", "chromium-browser", "google-chrome"]
    return next((path for name in names if name and (path := shutil.which(name))), None)


@contextmanager
def serve(*options, command=None, port=None, env=None, log=None):
    """Yields the address of a server that has a data folder of its own and starts in an empty folder."""
    port = port or free_port()
    command = command or [sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py")]
    with tempfile.TemporaryDirectory() as folder:
        settings = {
            "COVDASH_DATA": str(Path(folder) / "data"),
            "COVDASH_DEBUG": "1",
            "STREAMLIT_SERVER_HEADLESS": "true",
            "STREAMLIT_SERVER_PORT": str(port),
        }
        inherited = {name: value for name, value in os.environ.items() if name != "COVDASH_SCHEDULER"}
        process = subprocess.Popen(
            [*command, *options], cwd=folder, env=inherited | settings | (env or {}), stdout=log, stderr=log
        )
        try:
            _await_port(port, process)
            yield f"http://localhost:{port}"
        finally:
            process.terminate()
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()


def _await_port(port, process):
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.02)
    raise RuntimeError("the server did not start")


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=browser_path(), args=QUIET)
        try:
            yield browser
        finally:
            browser.close()
