"""Each peer has an environment of its own in the user's cache folder, made on first use."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks.measuring import environment

SCRIPTS = Path(__file__).resolve().parent
XGBOOST = "xgboost" if sys.platform == "darwin" else "xgboost-cpu"
REQUIREMENTS = {
    "pycaret": ("pycaret==3.3.2", f"{XGBOOST}<3", "setuptools<80", "six"),
    "explainerdashboard": ("explainerdashboard==0.5.8", XGBOOST),
}


def peer_command(peer: str) -> list[str | Path]:
    folder = user_cache_path("covdash") / "peers" / peer
    python, ready = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python"), folder / "ready"
    wanted = "\n".join(REQUIREMENTS[peer])
    if not ready.exists() or ready.read_text() != wanted:
        _install(peer, folder, python)
        ready.write_text(wanted)
    return [python, SCRIPTS / f"with_{peer}.py"]


def _install(peer: str, folder: Path, python: Path) -> None:
    if os.environ.get("CI"):
        raise SystemExit("Peers are not installed in CI.")
    uv = shutil.which("uv")
    if peer == "pycaret" and not uv:
        raise SystemExit("PyCaret needs Python 3.11. Install uv, which provides it.")
    print(f"Installing {peer} in {folder}", flush=True)
    if uv:
        making, pip = (
            [uv, "venv", "-q", "--allow-existing", "--python=3.11"],
            [uv, "pip", "install", "--python", python],
        )
    else:
        making, pip = [sys.executable, "-m", "venv"], [python, "-m", "pip", "install"]
    subprocess.run([*making, folder], check=True)
    subprocess.run([*pip, "-q", *REQUIREMENTS[peer]], check=True, cwd=folder)
    # A first import compiles modules and fills caches, which no later run should be charged for.
    importing = [python, "-c", f"import benchmarks.peers.with_{peer}"]
    subprocess.run(importing, check=True, cwd=folder, env=environment())
