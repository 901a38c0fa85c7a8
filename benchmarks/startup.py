"""From starting the server to the first page in a browser, against an empty Streamlit app.

python -m benchmarks.startup [--quick]
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.browser.serving import chromium, serve

TARGET = 1.5
EMPTY = 'import streamlit as st\nst.title("Empty")\n'
# Streamlit's defaults would listen on every interface and contact outside hosts.
ON_LOOPBACK = ("--server.address=127.0.0.1", "--browser.gatherUsageStats=false")


def first_page(browser, words, *options, command=None):
    with browser.new_context() as context:
        page = context.new_page()
        began = time.perf_counter()
        with serve(*options, command=command, log=subprocess.DEVNULL) as address:
            page.goto(address)
            page.wait_for_function(
                "words => document.body.innerText.includes(words)", arg=words, timeout=120_000
            )
            return time.perf_counter() - began


def main():
    rounds = 1 if "--quick" in sys.argv else 7
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        script = Path(folder) / "empty.py"
        script.write_text(EMPTY)
        command = [sys.executable, "-m", "streamlit", "run", str(script)]
        pairs = [
            (
                first_page(browser, "Empty", *ON_LOOPBACK, command=command),
                first_page(browser, "See results on a sample"),
            )
            for _ in range(rounds + 1)
        ][1:]  # the first round fills the disk cache
    empty, ours = (statistics.median(times) for times in zip(*pairs, strict=True))
    print(f"Empty Streamlit app  {empty:.2f} s (median of {rounds})")
    print(f"covdash              {ours:.2f} s")
    print(f"Ratio                {ours / empty:.2f} (target: at most {TARGET})")


if __name__ == "__main__":
    main()
