"""The methods, written from the settings that the analysis used."""

from covdash.clusters.settings import METHODS as CLUSTERINGS
from covdash.cohort.cohort import Cohort
from covdash.cohort.describe_words import listed
from covdash.cohort.filters import in_words
from covdash.cohort.quality import coding_in_words
from covdash.cohort.words import counted, quoted
from covdash.evaluation.tables import of
from covdash.modelling.family import family_named
from covdash.modelling.recipe import Recipe
from covdash.modelling.selection import METHODS as SELECTIONS
from covdash.report.story import Story

FEATURES = {
    "admission": "its value at admission",
    "last": "its latest value",
    "summary": "summaries of its values",
    "spline": "a spline fitted to its values",
    "shape": "the shape of its course",
}
IMPUTATIONS = {
    None: "missing values stayed distinct: trees branch on them, and other families get the mean and a mark",
    "mean": "missing values were filled with the mean, or the commonest level",
    "knn": "missing values were filled from the nearest neighbours",
    "mice": "missing values were filled once, by chained equations",
    "knn-mice": "missing values were filled from the nearest neighbours or by chained equations",
}
SCALINGS = {"standard": "standardised", "min-max": "scaled to their range", "arctan": "scaled by arctan"}


def data(story: Story) -> str:
    names = [table.name for table in story.source.tables] if story.source else [story.cohort.name]
    simulated = " They are synthetic: no real patient is in them." * story.cohort.synthetic
    return f"The data were read from {quoted(names)}.{simulated}"


def eligibility(story: Story) -> str:
    plan = story.plan
    filters = [in_words(where, plan.column(where.column).kind) for where in plan.where] if plan else []
    kept = f"Rows were kept where {listed(filters)}. " * bool(filters)
    if plan and plan.cut_off:
        kept += (
            "Because many later cases were still open, rows were kept where "
            f"{in_words(plan.cut_off, 'date')}. "
        )
    return f"{kept}Rows whose outcome is not known were left out, and never counted as survivors."


def preparation(cohort: Cohort) -> str:
    if cohort.timeline is None:
        return ""
    windowing = cohort.timeline.windowing
    sentences = [
        "Measurements over time became one row for each patient-day: at 24, 48, … hours after admission, "
        "while the stay was open, holding only what was known by then.",
        "Each measure was first reduced to one value for each 24 hours." * windowing.daily,
        f"The predictors from each measure were {FEATURES[windowing.features]}"
        + f" over the last {counted(windowing.window_days, 'day')}" * (windowing.features != "admission")
        + ".",
        "Days on which nothing was measured were left out." * windowing.measured_days_only,
    ]
    return " ".join(filter(None, sentences))


def outcome(story: Story) -> str:
    told, timeline = story.cohort.outcome, story.cohort.timeline
    coding = (
        coding_in_words(story.plan.outcome)
        if story.plan and story.plan.outcome
        else f"The outcome is “{told.column}”, from the best to the worst: {', '.join(told.levels)}."
    )
    gap = timeline.windowing.gap_hours if timeline and timeline.windowing.target == "horizon" else 0
    after = f" The outcome window opens {gap:g} hours after each prediction." * bool(gap)
    return f"{coding} The risk is that of {told.label}.{after}"


def predictors(story: Story) -> str:
    cohort = story.cohort
    if not story.analysis.protocol.recipes:
        return f"No model was developed. The scores {quoted(story.analysis.protocol.scores, 20)} were judged."
    fixed = [variable.label for variable in cohort.variables if variable.measure is None]
    used = {variable.measure for variable in cohort.variables}
    measures = [m.label for m in cohort.timeline.measures if m.name in used] if cohort.timeline else []
    parts = [listed(fixed)] * bool(fixed)
    parts += [f"those drawn from {counted(len(measures), 'measure')} over time ({listed(measures)})"] * bool(
        measures
    )
    sentences = [
        f"The cohort offers {counted(len(cohort.variables), 'predictor')}: {', with '.join(parts)}.",
        cohort.review.format_prediction_time(),
        *(override.statement for override in cohort.review.overrides),
    ]
    return " ".join(sentences)


def missing_data(story: Story) -> str:
    ways: dict[str, list[str]] = {}
    for recipe in story.analysis.protocol.recipes:
        ways.setdefault(IMPUTATIONS[recipe.preparation.imputation], []).append(recipe.title)
    sentences = ["No row was left out for a missing predictor."] * bool(ways)
    sentences += [f"For {listed(titles)}, {way}." for way, titles in ways.items()]
    sentences += ["A score was judged on the rows that have it."] * bool(story.analysis.protocol.scores)
    return " ".join(sentences)


def validation(story: Story) -> str:
    analysis = story.analysis
    protocol, splits = analysis.protocol, analysis.protocol.splits
    scores = f" Judged as given, with no training: {quoted(protocol.scores, 20)}." * bool(protocol.scores)
    if not protocol.recipes:
        return scores.strip()
    known = f" Training used only outcomes known by the cut, as “{splits.outcome_date}” dates them."
    return (
        f"Models were validated by {analysis.validation}, with seed {protocol.seed}. No person was on both "
        "sides of a split. All that is learned from data (imputation, scaling, selection, tuning and "
        "recalibration) was learned inside the training part of each split, and every figure of performance "
        f"is of held-out rows.{known * bool(splits.outcome_date)}{scores}"
    )


def _settings(values: dict) -> str:
    def shown(value: object) -> str:
        if isinstance(value, tuple | list):
            return "/".join(map(shown, value))
        return "automatic" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)

    return ", ".join(f"{name.replace('_', ' ')} {shown(value)}" for name, value in values.items())


def recipe_words(story: Story, recipe: Recipe) -> str:
    family, steps, selection = family_named(recipe.family), recipe.preparation, recipe.selection
    fitted = story.analysis.models.get(recipe.title)
    settings, tuned = _settings(recipe.checked().model_dump()), _settings(fitted.card.tuned if fitted else {})
    kind = f" ({family.title})" * (family.title.lower() != recipe.title.lower())
    skewed = f", or {SCALINGS[steps.skewed_scaling]} if long-tailed"
    sentences = [
        f"{recipe.title}{kind}. {family.description}",
        f"Settings: {settings}." * bool(settings),
        f"Where the family needs it, numbers were {SCALINGS[steps.scaling]}{skewed}."
        * bool(skewed or steps.scaling != "standard"),
    ]
    if recipe.variables is not None:
        sentences.append(f"It was offered only {quoted(recipe.variables, 30)}.")
    if steps.max_missing is not None:
        sentences.append(f"Variables missing in over {steps.max_missing:.0%} of training rows were dropped.")
    if steps.max_correlation is not None:
        sentences.append(f"One of each pair correlated above {steps.max_correlation:g} was dropped.")
    if selection:
        sentences.append(f"{SELECTIONS[selection.method]} kept {counted(selection.size, 'variable')}.")
    sentences.append(f"Chosen from the data for the final fit: {tuned}." * bool(tuned))
    return " ".join(filter(None, sentences))


def measures(story: Story) -> str:
    evaluation = story.evaluation
    sentences = [
        "Discrimination was measured by the areas under the ROC curve (AUROC) and the precision-recall curve "
        "(AUPRC), calibration by its slope, its intercept, observed over expected events and a plot, and "
        "clinical usefulness by net benefit. Their 95% intervals are percentiles of bootstrap resamples of "
        "people, each with all their rows.",
        "Macro figures average each level against the rest; all others are of the worst level."
        * evaluation.several_levels,
        "Models were compared in pairs, on the rows that both predicted." * (len(evaluation.models) > 1),
        *(
            story.told(row.note)
            for row in of(evaluation.notes, story.model).itertuples()
            if not (row.code == "missing-risks" and story.model in story.hidden)
        ),
    ]
    return " ".join(filter(None, sentences))


def clustering(story: Story) -> str:
    if story.clusters is None:
        return ""
    settings = story.clusters.settings
    number = f"set at {settings.k}" if settings.k else "chosen by the mean silhouette"
    on = quoted(settings.variables, 30) if settings.variables else "every predictor"
    return (
        f"Patients were clustered without their outcome, on {on}. The method was "
        f"“{CLUSTERINGS[settings.method]}”, with seed {settings.seed}. The number of clusters was {number}."
    )


def limits(story: Story) -> list[str]:
    analysis = story.analysis
    found = [
        "The data are simulated, so no figure here describes real patients." * story.cohort.synthetic,
        "Validation was within one cohort. It does not show how the model would do in another place or time."
        * bool(analysis.protocol.recipes),
        "Intervals allow for which patients were sampled, not for how a model would change if trained again.",
        "The best of several models is a little flattered by having been picked on these same results."
        * (len(story.evaluation.models) > 1),
        "A risk for a short time ahead is not a prognosis for the stay."
        * bool(story.cohort.timeline and story.cohort.timeline.windowing.target == "horizon"),
    ]
    return [limit for limit in found if limit]


def disclosure(story: Story) -> str:
    rows = "the values of one patient, added on request" if story.patient else "no patient's row"
    if not story.hiding:
        return f"This file holds {rows}. It shows small counts: share it only as you would the data."
    return (
        f"This file holds {rows}. Counts from 1 to {story.smallest - 1} are hidden, with the figures that "
        "would give them away, or their groups are joined to others."
    )
