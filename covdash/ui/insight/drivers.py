"""The views of what drives one model's risks."""

import streamlit as st

from covdash.analysis import drivers, effects, stability
from covdash.analysis.duration import estimated_seconds
from covdash.analysis.run import Analysis, Protocol
from covdash.charts.drivers import beeswarm_chart, dependence_chart, driver_chart, gini_chart
from covdash.charts.effects import odds_chart, stability_chart, tree_chart
from covdash.evaluation.splits import Splits
from covdash.ui.insight.parts import kept, on_request
from covdash.ui.widgets import show_chart, show_checks, show_table, table_downloads, text
from covdash.ui.workspace import workspace

NOT_CAUSES = (
    "This describes the model, not what causes the outcome. Variables that move together share the credit."
)


def _scope(analysis: Analysis, name: str) -> str:
    return f"{analysis.cohort.fingerprint[:16]} {analysis.protocol.digest()[:16]} {name}"


def _explained(analysis: Analysis, name: str) -> drivers.Explained:
    with st.spinner("Explaining a sample of patients"):
        return workspace().memo(
            "explained",
            _scope(analysis, name),
            lambda: drivers.explain_sample(analysis.models[name], analysis.cohort, analysis.protocol.seed),
        )


def show_importance(analysis: Analysis, name: str) -> None:
    model, table = analysis.models[name], analysis.drivers[analysis.drivers["model"] == name]
    gini = model.card.gini
    if model.timeline and st.toggle(
        "Add up the summaries of each measurement", **kept("by measure", "", False)
    ):
        table, gini = drivers.by_measure(_explained(analysis, name), model, name), {}
    show_chart(driver_chart(table, name, synthetic=model.synthetic, top=15), "SHAP summary")
    st.caption(f"From {table['rows'].max():,} rows drawn at random. {NOT_CAUSES}")
    show_table(table, "SHAP summary", synthetic=model.synthetic, shown=drivers.printed_drivers(table, gini))


def show_effects(analysis: Analysis, name: str) -> None:
    explained, synthetic = _explained(analysis, name), analysis.cohort.synthetic
    st.markdown("Each dot is one row of the cohort, placed by how far that variable moved its risk.")
    show_chart(beeswarm_chart(explained, synthetic=synthetic), "SHAP beeswarm")
    labels = analysis.drivers[analysis.drivers["model"] == name].set_index("variable")["label"]
    st.subheader("One variable")
    variable = st.selectbox(
        "Variable",
        list(labels.index),
        format_func=labels.get,
        label_visibility="collapsed",
        width=420,
        **kept("dependence", _scope(analysis, name), labels.index[0]),
    )
    show_chart(dependence_chart(explained, variable, synthetic=synthetic), "SHAP dependence")
    approximate = " This family's SHAP values are approximate." * explained.approximate
    st.caption(f"Spread at one value means that its effect depends on other variables.{approximate}")
    table_downloads(explained.contributions, "SHAP values", synthetic=synthetic)


def show_gini(analysis: Analysis, name: str) -> None:
    table, synthetic = drivers.gini_table(analysis.models[name]), analysis.cohort.synthetic
    show_chart(gini_chart(table, synthetic=synthetic, top=15), "Gini importance")
    st.caption(
        "How much each variable's splits improved the fit to the "
        "training rows (for boosted trees, the gain). "
        "It favours variables with many distinct values, even useless "
        "ones, so prefer SHAP where they disagree."
    )
    table_downloads(table, "Gini importance", synthetic=synthetic)


def show_tree(analysis: Analysis, name: str) -> None:
    model = analysis.models[name]
    leaves, depth = drivers.leaf_table(model), 3
    st.markdown(f"**{text(drivers.tree_sentence(leaves))}**")
    if len(leaves) > depth + 1:
        depth = st.slider("Levels to draw", 1, 6, width=300, **kept("tree depth", "", depth))
    show_chart(tree_chart(model.card.tree, synthetic=model.synthetic, depth=depth), "Pruned tree")
    st.caption(
        text(
            f"Each box has the model's risk of {model.outcome.label} and "
            "its training rows. “…” has more branches."
        )
    )
    show_table(
        leaves,
        "Groups of the tree",
        synthetic=model.synthetic,
        shown=drivers.printed_leaves(leaves),
        column_config={"Who": st.column_config.TextColumn(width=900)},
    )


def show_odds(analysis: Analysis, name: str) -> None:
    cohort, scope, work = analysis.cohort, _scope(analysis, name), workspace()
    ranking = list(analysis.drivers["variable"][analysis.drivers["model"] == name])
    start = work.memo("odds start", scope, lambda: effects.supported_variables(cohort, ranking))
    labels = {variable.name: variable.label for variable in cohort.variables}
    answer = st.container()
    names = st.multiselect(
        "Variables in the regression",
        list(labels),
        format_func=labels.__getitem__,
        **kept("odds", scope, start),
    )
    found = work.memo("odds", (scope, names), lambda: effects.adjusted_odds(cohort, names))
    with answer:
        st.markdown(f"**{text(effects.odds_sentence(found))}**")
    show_checks(check for check in found.checks if check.status != "passed")
    show_chart(odds_chart(found), "Odds ratios")
    st.caption(text(effects.odds_footnote(found)))
    show_table(found.table, "Odds ratios", synthetic=found.synthetic, shown=effects.printed_odds(found))


def show_stability(analysis: Analysis, name: str) -> None:
    cohort, recipe, scope = analysis.cohort, analysis.models[name].recipe, _scope(analysis, name)
    answer = st.container()
    st.markdown(
        f"The model is built {stability.REFITS} more times, each on a new resample of the patients. "
        "A tenth of them are kept out of every refit, and their risks are compared."
    )
    like = Protocol(recipes=(recipe,), splits=Splits(repeats=stability.REFITS // 5))
    found = on_request(
        "stability",
        scope,
        "Refit the model",
        lambda: estimated_seconds(cohort, like),
        stability.risk_stability,
        cohort,
        recipe,
        stability.REFITS,
        analysis.protocol.seed,
    )
    if found is None:
        return
    with answer:
        st.markdown(f"**{text(stability.stability_sentence(found))}**")
    table = found.table
    position = st.selectbox(
        "Look at one patient",
        range(len(table))[::-1],
        format_func=lambda at: f"{table['id'][at]} ({table['risk'][at]:.1%})",
        width=340,
        **kept("stability patient", scope, stability.high_risk_position(found)),
    )
    st.markdown(text(f"For this patient, {stability.patient_sentence(found, position)}"))
    show_chart(stability_chart(found, position), "Risks across refits")
    table_downloads(table, "Risks across refits", synthetic=found.synthetic)
