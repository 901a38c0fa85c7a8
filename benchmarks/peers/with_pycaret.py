"""`setup` and `compare_models`, with PyCaret's defaults."""

from joblib import Parallel, cpu_count, delayed
from pycaret.classification import compare_models, pull, setup
from sklearn.model_selection import PredefinedSplit

from benchmarks.peers.cases import read_cases
from benchmarks.peers.clock import Clock

FAMILIES = {"lr": "logistic", "lda": "lda", "dt": "tree", "rf": "forest", "xgboost": "xgboost"}


def import_libraries() -> None:
    import pycaret.classification  # noqa: F401
    import xgboost  # noqa: F401


if __name__ == "__main__":
    # PyCaret reuses these worker processes, so their imports are off the clock as well.
    Parallel(-1)(delayed(import_libraries)() for _ in range(cpu_count()))
    import_libraries()
    clock = Clock()
    with clock("all"):
        cases, fold = read_cases()
        # It insists on a test set. Giving it a few rows, never scored, keeps every row in the folds.
        setup(
            cases, target="died", test_data=cases[:50], index=False, fold_strategy=PredefinedSplit(fold),
            session_id=0, html=False, verbose=False, system_log=False,
        )  # fmt: skip
        compare_models(list(FAMILIES), sort="AUC", round=6, errors="raise", verbose=False)
    clock.report({family: float(pull().loc[code, "AUC"]) for code, family in FAMILIES.items()})
