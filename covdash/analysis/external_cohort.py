"""A second file as a cohort of a saved model's own variables."""

from dataclasses import replace
from typing import Any

from covdash.analysis.external_mapping import ColumnMap, Mapped, mapped, needs
from covdash.analysis.loading import cohort_like
from covdash.analysis.opening import Data, load, load_source
from covdash.checks import Check, warning
from covdash.cohort.build import build_cohort
from covdash.cohort.choices import Choices
from covdash.cohort.cohort import Cohort
from covdash.cohort.conform import conform
from covdash.cohort.inference.names import is_follow_up_time, is_later_event_name, is_whole_stay_name
from covdash.cohort.outcomes import meaning, outcome_codes, outcome_values
from covdash.cohort.plan import Plan
from covdash.cohort.review import Override, PredictorReview
from covdash.cohort.rows import select_rows
from covdash.cohort.source import Source
from covdash.cohort.words import level_key, name_key, quoted
from covdash.errors import InputError
from covdash.modelling.model import RiskModel

__all__ = ["ColumnMap", "choices_like", "external_cohort", "load_external", "options_like"]


def choices_like(model: RiskModel, source: Source) -> Choices:
    """The training file's outcome and other roles, where this file has columns of those names."""
    roles = {"outcome": model.outcome.column, **(model.timeline.columns if model.timeline else {})}
    found: dict[str, Any] = {r: name for r, name in roles.items() if any(t.find(name) for t in source.tables)}
    levels = model.outcome.levels
    if "outcome" in found and (len(levels) > 2 or levels == ("Survived", "Died")):
        table = next(table for table in source.tables if table.find(found["outcome"]))
        values = outcome_values(table, table.require(found["outcome"]))
        if len(levels) > 2 and set(levels) <= set(values):
            found["levels"] = levels
        elif len(levels) == 2 and not any(map(meaning, values)):
            found["outcome_label"] = "death"
    return Choices(used_columns=tuple(needs(model)), over_time=model.timeline is not None, **found)


def options_like(model: RiskModel, file: Data, options: dict[str, Any]) -> dict[str, Any]:
    """The options of `load_cohort`, with the training file's roles wherever none is given."""
    source = load_source(file, stays=options.get("stays"), sheet=options.get("sheet"))
    like = choices_like(model, source).model_dump(exclude_defaults=True, exclude={"over_time"})
    if options.keys() & {"outcome", "positive"}:
        like.pop("levels", None)
    if name_key(options.get("outcome", model.outcome.column)) != name_key(model.outcome.column):
        like.pop("outcome_label", None)
    return {"used_columns": like["used_columns"]} | options if "plan" in options else like | options


def load_external(model: RiskModel, file: Data, mapping: ColumnMap | None = None, **options: Any) -> Cohort:
    """The options are those of `load_cohort`."""
    loaded = load(file, **options_like(model, file, options))
    return external_cohort(model, loaded.source, loaded.plan, mapping)


def external_cohort(model: RiskModel, source: Source, plan: Plan, mapping: ColumnMap | None = None) -> Cohort:
    if bool(model.timeline) != bool(plan.time):
        reads = "measurements over time" if model.timeline else "one row for each patient"
        raise InputError(
            f"This model reads {reads}, and {source.name} is not read that way. Check its time column."
        )
    like = mapped(model, select_rows(source, plan), plan, mapping or ColumnMap())
    files = Source(like.rows.table, like.rows.stays)
    if model.timeline:
        cohort = cohort_like(files, like.plan, model.timeline, model.variables)
    else:
        cohort = _static(model, files, like.plan)
    # Gaps are in the table of differences, and absent inputs have their own check.
    relevant = [
        check
        for check in cohort.checks
        if check.code != "missing-values" and not (check.columns and set(check.columns) <= set(like.absent))
    ]
    own = (_outcome_check(model, cohort), _absent_check(model, like), *like.checks, *like.rows.checks)
    external = replace(
        cohort,
        frame=cohort.frame[[variable.name for variable in model.variables]],
        variables=model.variables,
        flow=(*like.rows.flow, *cohort.flow[1:]),
        checks=tuple(dict.fromkeys((*own, *relevant))),
        synthetic=source.synthetic,
    )
    review = _recover_review(model)
    overrides = tuple(dict.fromkeys((*review.overrides, *cohort.review.overrides)))
    return external.replace_review(review.model_copy(update={"overrides": overrides}))


def _recover_review(model: RiskModel) -> PredictorReview:
    """A model file of version 1 has no review, so its variables are screened by their names."""
    if model.card.review:
        return model.card.review
    overrides = tuple(
        Override(
            code="known-later",
            column=name,
            statement=f"“{name}” may be known only after the prediction time.",
        )
        for name in (variable.name for variable in model.variables if variable.measure is None)
        if is_follow_up_time(name) or is_whole_stay_name(name) or is_later_event_name(name)
    )
    return PredictorReview(confirmed=True, overrides=overrides)


def _static(model: RiskModel, source: Source, plan: Plan) -> Cohort:
    cohort = build_cohort(source, plan)
    assert plan.outcome is not None
    known = source.table.take(outcome_codes(source.table, plan.outcome) >= 0)
    columns = [plan.column(variable.name) for variable in model.variables]
    conformed = conform(
        known,
        [
            variable.model_copy(update={"missing_codes": column.missing_codes})
            for variable, column in zip(model.variables, columns, strict=True)
        ],
        date_order=next((column.date_order for column in columns if column.date_order), None),
        decimal=next((column.decimal for column in columns if column.decimal), None),
    )
    frame = conformed.frame.reset_index(drop=True)
    numeric_names = [variable.name for variable in model.variables if variable.kind == "numeric"]
    # Values outside the possible range are missing in `cohort`, and `conform` knows no range.
    frame[numeric_names] = frame[numeric_names].where(cohort.frame[numeric_names].notna())
    return replace(cohort, frame=frame, checks=(*conformed.checks, *cohort.checks))


def _outcome_check(model: RiskModel, cohort: Cohort) -> Check:
    trained, here = model.outcome, cohort.outcome
    if len(trained.levels) != len(here.levels):
        raise InputError(
            f"The model predicts {len(trained.levels)} levels "
            f"({quoted(trained.levels, 10)}), but “{here.column}” "
            f"was read as {len(here.levels)} ({quoted(here.levels, 10)}). "
            "Choose the matching column and values."
        )
    same = trained.label == here.label and [*map(level_key, trained.levels)] == [*map(level_key, here.levels)]
    pairs = ", ".join(f"“{mine}” for “{its}”" for mine, its in zip(here.levels, trained.levels, strict=True))
    return Check(
        code="external-outcome",
        status="passed" if same else "warning",
        columns=(here.column,),
        evidence=f"The outcome is {here.label}, as in training."
        if same
        else f"The model predicts {trained.label}, and is judged here on {here.label}: {pairs}.",
        remedy="" if same else "Check that these mean the same.",
    )


def _absent_check(model: RiskModel, like: Mapped) -> Check:
    if not like.absent:
        return Check(
            code="external-absent", status="passed", evidence="The file has all that the model reads."
        )
    weights = {v.name: model.card.importance.get(v.name, 0) for v in model.variables}
    lost = sum(weights[v.name] for v in model.variables if (v.measure or v.name) in like.absent)
    labels = [needs(model)[name].label for name in like.absent]
    return warning(
        "external-absent",
        like.absent,
        f"The file does not record {quoted(labels)}, which gave "
        f"{lost / (sum(weights.values()) or 1):.0%} "
        "of all that moved the model's risks in training.",
        "The figures are for the model with these missing for everyone.",
    )
