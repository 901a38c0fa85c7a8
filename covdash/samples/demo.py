"""The demo models, each trained on one synthetic sample."""

from pathlib import Path

from covdash.analysis.loading import cohort_from
from covdash.analysis.run import run_analysis
from covdash.modelling.model_file import SUFFIX, save_model
from covdash.samples.catalogue import SAMPLES

NAMES = {
    "stays": "Next-day mortality",
    "registry": "Mortality of a case",
    "admissions": "Severity at admission",
}


def write_models(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for key, name in NAMES.items():
        (model,) = run_analysis(cohort_from(*SAMPLES[key].load())).models.values()
        save_model(model.model_copy(update={"name": name}), folder / f"{key}{SUFFIX}", overwrite=True)
