"""Validate mortality risk models on a patient cohort, and explain them at the bedside.

These names are the Python API. Each is imported on first use, so that the dashboard's first page is quick.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "analysis.alerts": ("alert_table",),
    "analysis.cluster_study": ("study_clusters",),
    "analysis.effects": ("adjusted_odds",),
    "analysis.external": ("recalibrate", "validate_external"),
    "analysis.external_cohort": ("ColumnMap", "load_external"),
    "analysis.feature_sets": ("ComparisonSettings", "compare_feature_sets"),
    "analysis.fewer": ("fewer_variables", "smallest_protocol"),
    "analysis.fewer_sets": ("compare_sets",),
    "analysis.opening": ("load", "load_cohort", "load_source"),
    "analysis.risk_grid": ("risk_grid",),
    "analysis.run": ("Analysis", "Protocol", "run_analysis"),
    "analysis.saved": ("load_analysis", "save_analysis"),
    "analysis.stability": ("risk_stability",),
    "analysis.stay_results": ("stay_results",),
    "analysis.sweep": ("missingness_sweep",),
    "bedside.assessment": ("Assessment",),
    "bedside.patients": ("read_patients",),
    "bedside.scoring": ("score_source",),
    "charts.force": ("force_plot",),
    "clusters.settings": ("ClusterSettings",),
    "cohort.cohort": ("Cohort",),
    "cohort.describe": ("table_one",),
    "cohort.schema": ("Outcome",),
    "errors": ("AmbiguousInput", "CovdashError", "InputError", "StoredFileError"),
    "evaluation.predictions": ("Predictions",),
    "evaluation.results": ("Evaluation", "evaluate"),
    "evaluation.sample_size": ("sample_size",),
    "evaluation.splits": ("Splits",),
    "evaluation.subgroups": ("subgroup_table",),
    "evaluation.validation": ("validate",),
    "evaluation.verdict": ("verdict",),
    "modelling.fitting": ("fit",),
    "modelling.model": ("RiskModel",),
    "modelling.model_file": ("load_model", "save_model"),
    "modelling.preparation": ("Preparation",),
    "modelling.recipe": ("Recipe",),
    "modelling.scheduler": ("using_scheduler",),
    "modelling.selection": ("Selection",),
    "report.writing": ("write_report",),
    "samples.simulate_registry": ("registry_chunks", "simulate_registry"),
    "studies.running": ("Effort", "run_study"),
    "trajectory.follow_up": ("follow_up",),
    "trajectory.trends": ("mean_trajectory",),
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}
__all__ = sorted(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'covdash' has no attribute '{name}'")
    return getattr(import_module(f"covdash.{_HOME_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
