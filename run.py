"""Run covdash from this folder, with nothing installed but Python 3.15 or newer.

    python run.py               open the dashboard (--port N chooses the port)
    python run.py test          run the tests (further arguments go to pytest)
    python run.py evaluate ...  any other covdash command

The first run makes an environment in .venv, with the versions in requirements.txt.
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
SCRIPTS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(SCRIPTS / "python")


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def install(*extras: str) -> None:
    """Does nothing if the same versions were installed before, here and by this Python."""
    place, made = f"{ROOT} {sys.base_prefix} {sys.version}", ENVIRONMENT / "covdash-place"
    if not made.is_file() or made.read_text("utf-8") != place:
        say(f"Making an environment in {ENVIRONMENT}")
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt", clear=made.is_file())
        made.write_text(place, "utf-8")
    recipe = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    digest = hashlib.sha256(recipe).hexdigest()
    stamps = [ENVIRONMENT / f"covdash-has-{part}" for part in ("core", *extras)]
    if all(stamp.is_file() and stamp.read_text() == digest for stamp in stamps):
        return
    say("Installing what covdash needs. This takes a few minutes, once.")
    project = f".[{','.join(extras)}]" if extras else "."
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-c", "requirements.txt"]
    subprocess.run([*pip, "--only-binary=:all:", "-e", project], cwd=ROOT, check=True, stdout=sys.stderr)
    for stamp in stamps:
        stamp.write_text(digest)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 15):  # noqa: UP036
        say(f"covdash needs Python 3.15 or newer, and this is {sys.version.split()[0]}.")
        return 2
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    testing = arguments[:1] == ["test"]
    try:
        install(*(["test"] if testing else []))
    except subprocess.CalledProcessError:
        say("The set-up stopped, for the reason above. Put that right and run this again: it carries on.")
        return 1
    if testing:
        # The tests run side by side, so each keeps its numerical libraries to one thread.
        threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        pytest = [PYTHON, "-m", "pytest", "-n", "auto", "--maxprocesses=4", "--dist=loadfile", *arguments[1:]]
        return subprocess.call(pytest, cwd=ROOT, env={**threads, **os.environ})
    if not arguments or arguments[0].startswith("-"):
        arguments = ["app", *arguments]
    command = [str(SCRIPTS / "covdash"), *arguments]
    if os.name != "nt":
        os.execv(command[0], command)  # so that stopping this process stops the server
    return subprocess.call(command)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
