"""A synthetic national registry in Parquet, through the command line: time and peak memory.

python -m benchmarks.registry [--quick] [--rows 22000000] [STEP]...
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.measuring import environment
from covdash.samples.simulate_registry import registry_chunks

COHORT = ["registry.parquet", "--outcome", "Outcome", "--id", "Case ID", "--include", "Hospitalised"]
STEPS = {
    "evaluate": ["evaluate", *COHORT, "--model", "logistic", "--model", "xgboost", "--json"],
    "train": ["train", *COHORT, "--model", "logistic", "--folds", "2", "--out", "model.json", "--json"],
    "predict": ["predict", "model.json", "registry.parquet", "--csv"],
    "cluster": ["cluster", *COHORT, "--json"],
}


def write_registry(path: Path, rows: int) -> None:
    tables = (pa.Table.from_pandas(chunk, preserve_index=False) for chunk in registry_chunks(rows))
    first = next(tables)
    with pq.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)


@click.command()
@click.argument("steps", nargs=-1, type=click.Choice(list(STEPS)))
@click.option("--rows", default=22_000_000)
@click.option("--quick", is_flag=True)
def main(steps: tuple[str, ...], rows: int, quick: bool) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_registry(folder / "registry.parquet", 30_000 if quick else rows)
        for step in steps or STEPS:
            with (folder / "printed").open("wb") as printed:
                began, command = time.perf_counter(), [sys.executable, "-m", "covdash", *STEPS[step]]
                process = subprocess.Popen(command, cwd=folder, env=environment(), stdout=printed)
                _, status, used = os.wait4(process.pid, 0)
            if status:
                raise SystemExit(f"{step} failed")
            line = f"{step:9}{time.perf_counter() - began:6.0f} s, {used.ru_utime + used.ru_stime:.0f} s of"
            line += f" processor, peak {used.ru_maxrss * 1024 / 1e9:.1f} GB"
            if step == "evaluate":
                metrics = json.loads((folder / "printed").read_text())["metrics"]
                line += "".join(
                    f"; {m['model']} {m['estimate']:.4f}" for m in metrics if m["metric"] == "auroc"
                )
            print(line, flush=True)


if __name__ == "__main__":
    main()
