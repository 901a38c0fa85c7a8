"""Runs the main job with an installed covdash, and opens every stored fixture of the checkout in argv[1]."""

import json
import subprocess
import sys
from pathlib import Path

import covdash
from covdash.bundle import BUNDLE
from covdash.cohort.plan_file import load_plan

LOADERS = {
    "*.covdash.json": covdash.load_model,
    "*.covdash.zip": covdash.load_analysis,
    "*.plan.json": load_plan,
}


def run_command(*arguments):
    command = [Path(sys.executable).with_name("covdash"), *arguments, "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


checkout = Path(sys.argv[1])
assert BUNDLE.is_relative_to(sys.prefix), f"covdash was imported from {BUNDLE}, not from the wheel"

sample = BUNDLE / "sample_data" / "registry.csv"
trained = run_command("train", sample, "--outcome", "Outcome", "--out", "model.covdash.json")
auroc = next(row["estimate"] for row in trained["metrics"] if row["metric"] == "auroc")
assert auroc > 0.85, f"the default model has an AUROC of {auroc} on the registry sample"
assert len(run_command("predict", "model.covdash.json", sample)["predictions"]) == trained["cohort"]["rows"]

fixtures = [
    load(path)
    for directory in (checkout / "tests", BUNDLE / "models")
    for pattern, load in LOADERS.items()
    for path in directory.rglob(pattern)
]
assert len(fixtures) >= 6, f"only {len(fixtures)} stored files were found"
print(f"The wheel trains, predicts and opens {len(fixtures)} stored files.")
