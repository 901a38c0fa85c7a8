"""Each side of a comparison runs as a process of its own, and is measured from outside in the same way."""

import json
import os
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

import psutil

ROOT = Path(__file__).resolve().parents[1]
THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
SAMPLE_SECONDS = 0.2
EQUAL_AUROC = 0.002


@dataclass(frozen=True)
class Side:
    parts: dict[str, float]
    """Seconds, by the process's own clock, once its libraries are imported."""
    auroc: dict[str, float]
    whole: float
    """Seconds from the start of the process to its result."""
    peak: float
    """Megabytes, with any processes that it starts."""

    @property
    def work(self) -> float:
        return sum(self.parts.values())

    def then(self, other: Side) -> Side:
        parts = {
            name: self.parts.get(name, 0) + other.parts.get(name, 0) for name in self.parts | other.parts
        }
        return Side(parts, self.auroc | other.auroc, self.whole + other.whole, max(self.peak, other.peak))


def environment() -> dict[str, str]:
    """Without settings that would hold a side back: limits on threads, or no cache of compiled modules."""
    kept = os.environ.keys() - {*THREADS, "PYTHONDONTWRITEBYTECODE"}
    return {name: os.environ[name] for name in kept} | {"PYTHONPATH": str(ROOT)}


def measure(command: Sequence[str | Path], folder: Path, *, one_core: bool = False) -> Side:
    """The command runs in `folder`, and leaves `parts` and `auroc` in result.json there."""
    env = environment() | (dict.fromkeys(THREADS, "1") if one_core else {})
    result, log, peak = folder / "result.json", folder / "log", 0
    result.unlink(missing_ok=True)
    with log.open("wb") as output:
        began = time.time()
        process = psutil.Popen(command, cwd=folder, env=env, stdout=output, stderr=subprocess.STDOUT)
        if one_core and hasattr(process, "cpu_affinity"):
            process.cpu_affinity(process.cpu_affinity()[-1:])
        while process.poll() is None:
            peak = max(peak, _memory(process))
            time.sleep(SAMPLE_SECONDS)
    if process.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{log.read_text(errors='replace')[-3000:]}")
    return Side(**json.loads(result.read_text()), whole=result.stat().st_mtime - began, peak=peak / 1e6)


def _memory(process: psutil.Process) -> int:
    """Pages that processes share count once, where the system can tell."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        for member in (process, *process.children(recursive=True)):
            used = member.memory_full_info()
            total += getattr(used, "pss", used.rss)
    return total


def show(ours: Side, theirs: Side, peer: str, target: float) -> None:
    """Each ratio is the peer's figure over ours, so more is better."""

    def line(name: str, mine: float, its: float, more: str = "") -> None:
        print(f"  {name:26}{mine:10.2f}{its:10.2f}{its / mine:8.1f}x  {more}".rstrip())

    def accuracy(mine: float, its: float) -> str:
        return f"AUROC {mine:.4f} v {its:.4f} ({mine - its:+.4f}){' WORSE' * (mine < its - EQUAL_AUROC)}"

    def verdict(mine: float, its: float) -> str:
        return f"target {target:g}x {'met' if its / mine >= target else 'MISSED'}"

    print(f"  Against {peer}\n  {'':26}{'covdash':>10}{'peer':>10}{'ratio':>9}")
    for name, its in theirs.auroc.items():
        if name in ours.parts and name in theirs.parts:
            line(f"{name}, s", ours.parts[name], theirs.parts[name], accuracy(ours.auroc[name], its))
        else:
            print(f"  {name:57}{accuracy(ours.auroc[name], its)}")
    if len(theirs.auroc) > 1:
        print(
            f"  {'mean of the families':57}{accuracy(mean(ours.auroc.values()), mean(theirs.auroc.values()))}"
        )
    line("after imports, s", ours.work, theirs.work, verdict(ours.work, theirs.work))
    line("with start and imports, s", ours.whole, theirs.whole, verdict(ours.whole, theirs.whole))
    line("peak memory, MB", ours.peak, theirs.peak)
