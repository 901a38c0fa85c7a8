"""Writes the saved analysis that tests keep for the present format version.

Run it once, when a new version is introduced: python -m tests.shell.write_analysis_fixture
The files of released versions are never written again, since they stand for what users have saved.
"""

from pathlib import Path

import numpy as np

from covdash.analysis.loading import cohort_from
from covdash.analysis.run import Protocol, run_analysis
from covdash.analysis.saved import VERSION, save_analysis
from covdash.evaluation.splits import Splits
from covdash.modelling.recipe import Recipe
from covdash.samples.catalogue import SAMPLES

if __name__ == "__main__":
    source, plan = SAMPLES["registry"].load()
    cohort = cohort_from(source, plan)
    rows = np.concatenate([np.flatnonzero(cohort.event)[:40], np.flatnonzero(~cohort.event)[:110]])
    protocol = Protocol(recipes=(Recipe(family="logistic"), Recipe(family="tree")), splits=Splits(folds=2))
    path = Path(__file__).with_name(f"analysis-version-{VERSION}-synthetic.covdash.zip")
    save_analysis(run_analysis(cohort.take(rows), protocol), path, plan=plan, overwrite=True)
