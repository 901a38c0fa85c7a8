import pytest

from covdash.analysis import cards
from covdash.modelling.card import CardMetric


def with_card(model, **changes):
    return model.model_copy(update={"card": model.card.model_copy(update=changes)})


def test_the_card_states_the_validated_figures(analysis, model):
    auroc, cohort = analysis.evaluation.metric("logistic", "auroc"), analysis.cohort
    assert cards.card_sentence(model) == (
        f"This model gives the risk of death. It learned from 200 synthetic patients, with {cohort.events} "
        f"events ({cohort.events / 200:.1%}). Its AUROC on patients it had not seen was "
        f"{auroc.estimate:.3f} ({auroc.low:.3f} to {auroc.high:.3f})."
    )


def test_a_model_without_validation_claims_none(model):
    bare = with_card(model, metrics=(), validation="")
    assert "no validated AUROC" in cards.card_sentence(bare)
    assert cards.comparison({"bare": bare}).loc["AUROC", "bare"] == "not validated"
    assert any("has not been validated" in limit for limit in cards.limits(bare))


@pytest.mark.parametrize(
    ("low", "high", "fault"), [(0.5, 0.9, "extreme"), (1.1, 1.5, "cautious"), (0.9, 1.1, None)]
)
def test_poor_calibration_is_a_limit(model, low, high, fault):
    slope = CardMetric(metric="calibration_slope", estimate=(low + high) / 2, low=low, high=high)
    said = " ".join(cards.limits(with_card(model, metrics=(slope,))))
    assert [word for word in ("extreme", "cautious") if word in said] == ([fault] if fault else [])


def test_models_are_ranked_only_on_the_same_cohort(analysis, model):
    best = analysis.evaluation.models[0]
    assert f"The highest AUROC is that of {best}:" in cards.comparison_sentence(analysis.models)
    elsewhere = {"here": model, "there": with_card(model, fingerprint="another")}
    assert "do not say which is better" in cards.comparison_sentence(elsewhere)


def test_variables_come_in_order_of_influence_with_their_ranges(analysis, model):
    table = cards.variable_table(model).set_index("variable")
    assert table.index[0] == "age" and table["share"].sum() == pytest.approx(1)
    assert (table.loc["age", ["lowest", "highest"]].tolist()) == pytest.approx(model.card.ranges["age"])
    assert table.loc["sex", "levels"] == "F, M"
