"""The Toronto paper's seven families on one 80/20 split of the complete rows, each side on one core."""

import shutil
import sys

from benchmarks.contest import QUICK, contest
from benchmarks.measuring import measure, show
from benchmarks.peers.environments import SCRIPTS

if __name__ == "__main__":
    if shutil.which("Rscript") is None:
        raise SystemExit("This benchmark needs R with glmnet, mgcv, MASS, rpart and randomForest.")
    with contest("toronto", "toronto", complete=True, one_core=True) as (folder, ours):
        in_r = measure(["Rscript", SCRIPTS / "toronto.R", *["--quick"] * QUICK], folder, one_core=True)
        boosted = measure([sys.executable, SCRIPTS / "with_xgboost.py"], folder, one_core=True)
    show(ours, in_r.then(boosted), "the paper's R packages, and XGBoost through Python", target=20)
