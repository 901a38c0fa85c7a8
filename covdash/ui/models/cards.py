"""One model's card, and several side by side."""

import streamlit as st

from covdash.analysis import cards
from covdash.modelling.model import RiskModel
from covdash.ui.model_picker import offers
from covdash.ui.widgets import finding, problems, show_table, text


def show_card(model: RiskModel) -> None:
    finding(cards.card_sentence(model))
    if model.card.metrics:
        with st.grid(len(cards.FIGURES), min_column_width=150):
            for metric, label in cards.FIGURES.items():
                estimate, _, interval = cards.figure_words(model, metric).removesuffix(")").partition(" (")
                with st.container(border=True, gap=None):
                    st.metric(label, estimate)
                    st.caption(f"95% CI {interval}" if interval else "No interval")
    about, limits = st.columns([3, 2], gap="large")
    about.subheader("About it", anchor=False)
    about.table({name: text(fact) for name, fact in cards.facts(model).items()}, border="horizontal")
    limits.subheader("Its limits", anchor=False)
    limits.markdown("\n".join(f"- {text(limit)}" for limit in cards.limits(model)))
    variables = st.expander("Its variables, and their ranges in training", on_change="rerun")
    if variables.open:
        columns = {name: name.capitalize() for name in ("variable", "unit", "lowest", "highest", "levels")}
        share = st.column_config.ProgressColumn("Share of influence", format="percent", color="blue")
        with variables:
            table = cards.variable_table(model)
            show_table(
                table, "Variables", synthetic=model.synthetic, column_config=columns | {"share": share}
            )


def compare(first: str) -> None:
    """`first` is the label of the model that is chosen on the page."""
    found = {offer.label: offer for offer in offers().values()}
    others = [label for label in found if label != first]
    picked = st.multiselect("Compare it with", others, others[:1], max_selections=5, key=f"compare {first}")
    if not picked:
        st.info("Choose another model to set beside this one.", icon=":material/info:")
        return
    with problems():
        models = {label: found[label].open() for label in (first, *picked)}
        finding(cards.comparison_sentence(models))
        synthetic = any(model.synthetic for model in models.values())
        show_table(cards.comparison(models), "Models compared", synthetic=synthetic, height="content")
