"""One setting from the middle of the paper's grid of 120. The search is left out, in the peer's favour."""

import pandas as pd
from sklearn.metrics import roc_auc_score
from xgboost import XGBClassifier

from benchmarks.peers.cases import read_cases
from benchmarks.peers.clock import Clock

if __name__ == "__main__":
    clock = Clock()
    with clock("xgboost"):
        cases, fold = read_cases()
        x, y, held = pd.get_dummies(cases.drop(columns="died"), dtype=float), cases["died"], fold == 0
        model = XGBClassifier(max_depth=3, learning_rate=0.03, n_estimators=1000, n_jobs=1)
        risk = model.fit(x[~held].to_numpy(), y[~held]).predict_proba(x[held].to_numpy())[:, 1]
    clock.report({"xgboost": roc_auc_score(y[held], risk)})
