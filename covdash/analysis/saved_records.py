"""Conversion between an Analysis and the records of `saved_schema`."""

from typing import Any
from zipfile import ZipFile

from covdash.analysis.run import Analysis
from covdash.analysis.saved_archive import (
    read_column,
    read_model,
    read_table,
    write_column,
    write_model,
    write_table,
)
from covdash.analysis.saved_schema import AnalysisRecord, CohortRecord, EvaluationRecord, PredictionsRecord
from covdash.cohort.cohort import Cohort
from covdash.cohort.review import (
    DAILY_PREDICTION_TIME,
    DEFAULT_PREDICTION_TIME,
    Override,
    OverrideCode,
    PredictorReview,
)
from covdash.evaluation.predictions import Predictions
from covdash.evaluation.tables import COLUMNS, Evaluation

_ROOT = "content/analysis"


def encode_analysis(archive: ZipFile, analysis: Analysis) -> AnalysisRecord:
    """Writes the tables and models to `archive`, and returns the record that refers to them."""
    return AnalysisRecord(
        cohort=_encode_cohort(archive, analysis.cohort),
        protocol=analysis.protocol,
        predictions=_encode_predictions(archive, analysis.predictions),
        evaluation=_encode_evaluation(archive, analysis.evaluation),
        models={
            name: write_model(archive, f"{_ROOT}/models/{index}", model)
            for index, (name, model) in enumerate(analysis.models.items())
        },
        drivers=write_table(archive, f"{_ROOT}/drivers", analysis.drivers),
        fits=write_table(archive, f"{_ROOT}/fits", analysis.fits),
        checks=analysis.checks,
    )


def decode_analysis(archive: ZipFile, record: AnalysisRecord) -> Analysis:
    prediction_table = read_table(archive, record.predictions.table)
    result_tables = {name: read_table(archive, getattr(record.evaluation, name)) for name in COLUMNS}
    return Analysis(
        cohort=_decode_cohort(archive, record.cohort),
        protocol=record.protocol,
        predictions=Predictions(**dict(record.predictions) | {"table": prediction_table}),
        evaluation=Evaluation(**dict(record.evaluation) | result_tables),
        models={name: read_model(archive, stored) for name, stored in record.models.items()},
        drivers=read_table(archive, record.drivers),
        fits=read_table(archive, record.fits),
        checks=record.checks,
    )


def _encode_cohort(archive: ZipFile, cohort: Cohort) -> CohortRecord:
    path = f"{_ROOT}/cohort"
    return CohortRecord(
        name=cohort.name,
        frame=write_table(archive, f"{path}/frame", cohort.frame),
        variables=cohort.variables,
        y=write_column(archive, f"{path}/y", cohort.y),
        outcome=cohort.outcome,
        person=write_column(archive, f"{path}/person", cohort.person),
        context=write_table(archive, f"{path}/context", cohort.context),
        ids=write_column(archive, f"{path}/ids", cohort.ids),
        days=None if cohort.days is None else write_table(archive, f"{path}/days", cohort.days),
        timeline=cohort.timeline,
        left_out=cohort.left_out,
        flow=cohort.flow,
        checks=cohort.checks,
        synthetic=cohort.synthetic,
        review=cohort.review,
    )


def _decode_cohort(archive: ZipFile, record: CohortRecord) -> Cohort:
    decoded: dict[str, Any] = {
        "review": record.review or _migrate_review(record),
        "frame": read_table(archive, record.frame),
        "y": read_column(archive, record.y).to_numpy(copy=True),
        "person": read_column(archive, record.person).to_numpy(copy=True),
        "context": read_table(archive, record.context),
        "ids": read_column(archive, record.ids),
        "days": None if record.days is None else read_table(archive, record.days),
    }
    return Cohort(**dict(record) | decoded)


def _migrate_review(record: CohortRecord) -> PredictorReview:
    """Version 1 kept doubtful predictors with a warning, and recorded no confirmation."""
    reasons: dict[OverrideCode, str] = {
        "known-later": "was a predictor, though it may be known only after the prediction time.",
        "doubtful-predictors": "was kept as a predictor by choice, though it is excluded by default.",
    }
    overrides = tuple(
        Override(code=code, column=name, statement=f"“{name}” {reason}")
        for code, reason in reasons.items()
        for check in record.checks
        if (check.code, check.status) == (code, "warning")
        for name in check.columns
    )
    prediction_time = DAILY_PREDICTION_TIME if record.timeline else DEFAULT_PREDICTION_TIME
    return PredictorReview(prediction_time=prediction_time, overrides=overrides)


def _encode_predictions(archive: ZipFile, predictions: Predictions) -> PredictionsRecord:
    return PredictionsRecord(
        table=write_table(archive, f"{_ROOT}/predictions/table", predictions.table),
        outcome=predictions.outcome,
        points=predictions.points,
        synthetic=predictions.synthetic,
        scheme=predictions.scheme,
        row_name=predictions.row_name,
        labels=predictions.labels,
        candidates=predictions.candidates,
    )


def _encode_evaluation(archive: ZipFile, evaluation: Evaluation) -> EvaluationRecord:
    tables = {
        name: write_table(archive, f"{_ROOT}/evaluation/{name}", getattr(evaluation, name))
        for name in COLUMNS
    }
    return EvaluationRecord(
        **tables,
        outcome=evaluation.outcome,
        points=evaluation.points,
        synthetic=evaluation.synthetic,
        scheme=evaluation.scheme,
        candidates=evaluation.candidates,
        row_name=evaluation.row_name,
    )
