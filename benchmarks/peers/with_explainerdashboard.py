"""Default XGBoost with the first fold held out; then the whole dashboard, never served, or its charts."""

import sys

from explainerdashboard import ClassifierExplainer, ExplainerDashboard
from sklearn.metrics import roc_auc_score
from xgboost import XGBClassifier

from benchmarks.peers.cases import read_cases
from benchmarks.peers.clock import Clock

if __name__ == "__main__":
    clock = Clock()
    with clock("all"):
        cases, fold = read_cases()
        x, y, held = cases.drop(columns="died"), cases["died"], fold == 0
        model = XGBClassifier().fit(x[~held], y[~held])
        explainer = ClassifierExplainer(model, x[held], y[held])
        if sys.argv[1] == "dashboard":
            ExplainerDashboard(explainer)
        for chart in ("roc_auc", "pr_auc", "precision", "importances"):
            getattr(explainer, f"plot_{chart}")().to_json()
    clock.report({"xgboost": roc_auc_score(y[held], model.predict_proba(x[held])[:, 1])})
