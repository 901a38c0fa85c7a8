"""Trying fewer variables: by rank, as named sets, and by how often they are missing."""

import streamlit as st

from covdash.analysis import fewer, fewer_sets, sweep
from covdash.analysis.fewer_trials import Trials, printed_trials, trial_seconds
from covdash.analysis.run import Protocol
from covdash.charts.fewer import chosen_chart, sets_chart, size_chart, sweep_chart
from covdash.cohort.cohort import Cohort
from covdash.cohort.words import counted, listed
from covdash.modelling.family import registry
from covdash.modelling.recipe import Recipe
from covdash.modelling.selection import METHODS
from covdash.ui import jobs
from covdash.ui.insight.parts import kept, on_request
from covdash.ui.insight.variable_sets import edit_sets
from covdash.ui.widgets import finding, show_chart, show_table, text
from covdash.ui.workspace import workspace

QUICK_FAMILIES = ["logistic", "xgboost"]


def choose_protocol(cohort: Cohort) -> Protocol:
    """The chosen families, with the last run's settings, preparation and splits if it was on this cohort."""
    families, last = registry(), workspace().latest_analysis
    before = last.protocol if last and last.cohort.fingerprint == cohort.fingerprint else Protocol()
    chosen = st.multiselect(
        "Model families",
        list(families),
        format_func=lambda name: families[name].title,
        **kept("variables families", "", QUICK_FAMILIES),
    )
    if not chosen:
        st.info("Choose at least one model family.", icon=":material/info:")
        st.stop()
    first, settings = (*before.recipes, Recipe())[0], {r.family: r.settings for r in before.recipes}
    shared = {"preparation": first.preparation, "variables": first.variables}
    recipes = tuple(Recipe(family=name, settings=settings.get(name, {}), **shared) for name in chosen)
    return Protocol(recipes=recipes, splits=before.splits, seed=before.seed)


def _key(cohort: Cohort, protocol: Protocol, *more: object) -> tuple[object, ...]:
    return cohort.fingerprint, protocol.digest(), *more


def _choose_model(trials: Trials) -> str:
    if len(trials.models) == 1:
        return trials.best
    options = kept("variables model", (trials.models, trials.best), trials.best)
    return st.selectbox("Look closer at", trials.models, width=240, **options)


def _basis(trials: Trials) -> str:
    return f"Judged by {trials.validation}. Intervals resample people, and changes are paired."


def show_sizes(cohort: Cohort, protocol: Protocol) -> None:
    answer, controls = st.container(), st.container(horizontal=True)
    method = controls.selectbox(
        "Rank variables by",
        list(METHODS),
        format_func=METHODS.__getitem__,
        width=360,
        **kept("variables method", "", "elimination"),
    )
    sizes = fewer.sizes_to_try(len(protocol.recipes[0].variables or cohort.variables))
    found = on_request(
        "fewer",
        _key(cohort, protocol, method),
        "Try fewer variables",
        lambda: trial_seconds(cohort, protocol, sizes),
        fewer.fewer_variables,
        cohort,
        protocol,
        method,
        (),
    )
    if found is None:
        answer.markdown(
            "A model that needs few variables is easier to use. This "
            "ranks them, and validates each family on "
            f"the first {listed(sizes[:0:-1], most=20) or 'few'}, and on all {sizes[0]}."
        )
        return
    with controls:
        model = _choose_model(found.trials)
        margin = st.number_input(
            "AUROC you can give up",
            0.0,
            0.2,
            step=0.005,
            format="%.3f",
            width=200,
            **kept("variables margin", "", fewer.MARGIN),
        )
    with answer:
        finding(fewer.fewer_sentence(found, model, margin))
    show_chart(size_chart(found, model, margin), "AUROC by number of variables")
    st.caption(text(f"{_basis(found.trials)} {fewer.SAME_SPLITS}"))
    line = fewer.smallest_within(found, model, margin)
    if line is not None and line.choice < sizes[0]:
        _offer_smallest(found, model, margin, line.choice)
    left, right = st.columns(2, gap="medium")
    with left:
        _show_chosen(found, sizes[:0:-1], line.choice if line and line.choice < sizes[0] else sizes[1])
    with right:
        st.subheader("Every size")
        shown = fewer.printed_sizes(found)
        show_table(
            found.trials.table, "AUROC by number of variables", synthetic=cohort.synthetic, shown=shown
        )


def _offer_smallest(found: fewer.Fewer, model: str, margin: float, size: int) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        labels = list(found.ranking.values())[:size]
        st.markdown(f"**Ranked on all patients, it would use:** {text('; '.join(labels))}", width="stretch")
        if st.button(f"Build it with {counted(size, 'variable')}", type="primary", key="build smallest"):
            jobs.start_analysis(fewer.smallest_protocol(found, model, margin))
            st.switch_page("pages/results.py")


def _show_chosen(found: fewer.Fewer, sizes: list[int], start: int) -> None:
    st.subheader("How often each is chosen")
    size = st.selectbox("Among the first", sizes, width=160, **kept("variables first", (sizes, start), start))
    chosen, synthetic = fewer.how_often_chosen(found, size), found.trials.synthetic
    st.markdown(text(fewer.chosen_sentence(chosen)))
    show_chart(chosen_chart(chosen, synthetic=synthetic), "How often each variable is chosen")
    with st.expander("As a table", type="compact"):
        show_table(chosen, "How often chosen", synthetic=synthetic, shown=fewer.printed_chosen(chosen))


def show_sets(cohort: Cohort, protocol: Protocol) -> None:
    answer = st.container()
    sets = edit_sets(cohort)
    if not sets:
        answer.markdown("What do some variables add? Name a set with or without them, to compare with all.")
        return
    sizes = [len(cohort.variables), *map(len, sets.values())]
    found = on_request(
        "sets",
        _key(cohort, protocol, sets),
        "Compare the sets",
        lambda: trial_seconds(cohort, protocol, sizes),
        fewer_sets.compare_sets,
        cohort,
        sets,
        protocol,
    )
    if found is None:
        return
    with answer:
        finding(fewer_sets.sets_sentence(found, found.best))
    show_chart(sets_chart(found), "AUROC by set of variables")
    st.caption(text(_basis(found)))
    show_table(found.table, "AUROC by set", synthetic=cohort.synthetic, shown=printed_trials(found, "Set"))


def show_sweep(cohort: Cohort, protocol: Protocol) -> None:
    missing, answer = cohort.frame.isna().mean(), st.container()
    if not missing.any():
        finding("No value is missing, so there is no cut-off to choose.")
        return
    sizes = {int((missing <= cut_off).sum()) for cut_off in (1, *sweep.CUT_OFFS)} - {0}
    found = on_request(
        "sweep",
        _key(cohort, protocol),
        "Try each cut-off",
        lambda: trial_seconds(cohort, protocol, sizes),
        sweep.missingness_sweep,
        cohort,
        protocol,
        sweep.CUT_OFFS,
    )
    if found is None:
        answer.markdown(
            "Are often-missing variables worth keeping? This leaves out those missing in more than 0%, 5%, … "
            f"60% of rows. The emptiest here is missing in {missing.max():.0%}."
        )
        return
    model = _choose_model(found)
    with answer:
        finding(sweep.sweep_sentence(found, model))
    show_chart(sweep_chart(found, model), "AUROC by missingness cut-off")
    st.caption(
        text(f"{_basis(found)} The best of many cut-offs is flattered by chance. Set one on the Run page.")
    )
    shown = printed_trials(found, "Cut-off", sweep.cut_off_words)
    show_table(found.table, "AUROC by missingness cut-off", synthetic=cohort.synthetic, shown=shown)
