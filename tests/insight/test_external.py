import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

from covdash.analysis import external
from covdash.analysis.external import recalibrate, validate_external
from covdash.analysis.external_cohort import ColumnMap, load_external
from covdash.analysis.external_mapping import ABSENT
from covdash.analysis.opening import load_cohort
from covdash.analysis.recalibration import RESCALED, printed_recalibration, recalibration_sentence
from covdash.charts.external import difference_chart
from covdash.errors import InputError
from covdash.evaluation.splits import Splits, split_rows
from covdash.modelling.fitting import fit
from covdash.samples.simulate import simulate_admissions, simulate_stays


def patients(seed, rows=800, age=65, shift=0.0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "id": np.arange(rows),
            "age": rng.normal(age, 15, rows).round().clip(max=120),
            "CRP (mg/L)": rng.lognormal(4, 0.6, rows).round(),
            "sex": rng.choice(["Female", "Male"], rows),
        }
    )
    score = (frame["age"] - 80) / 15 + (frame["CRP (mg/L)"] - 60) / 60 + 0.5 * (frame["sex"] == "Male")
    return frame.assign(died=(rng.random(rows) < expit(score + shift)).astype(int))


@pytest.fixture(scope="module")
def model():
    return fit(load_cohort(patients(0, 3000)), "logistic")


def judged(model, frame, **mapping):
    return validate_external(model, load_external(model, frame, ColumnMap(**mapping)))


def risks(model, frame, **mapping):
    return model.risk(load_external(model, frame, ColumnMap(**mapping)).frame)


def doubts(found):
    return {check.code for check in found.analysis.checks if check.status in ("warning", "failed")}


def test_figures_and_differences_are_those_of_the_unchanged_model(model):
    first, second = patients(0, 3000), patients(1, age=75)
    found = judged(model, second)
    auroc = roc_auc_score(second["died"], model.risk(second))
    assert found.analysis.evaluation.metric("logistic", "auroc").estimate == pytest.approx(auroc)
    age = found.differences.set_index("variable").loc["age"]
    pooled = np.sqrt((first["age"].var() + second["age"].var()) / 2)
    assert age.difference == pytest.approx((second["age"].mean() - first["age"].mean()) / pooled)
    assert age.outside == pytest.approx(
        1 - second["age"].between(first["age"].min(), first["age"].max()).mean()
    )
    assert difference_chart(found.differences, synthetic=False).layout.yaxis.ticktext[0] == "Age"
    assert f"AUROC of {auroc:.3f}" in external.external_sentence(found) and not doubts(found)


def test_other_names_order_spellings_and_units_give_the_same_risks(model):
    plain = patients(1)
    other = pd.DataFrame(
        {
            "died": plain["died"],
            "gender": plain["sex"].map({"Female": 2, "Male": 1}),
            "crp (mg/dL)": plain["CRP (mg/L)"] / 10,
            "months": plain["age"] * 12,
            "Age": plain["age"][::-1].to_numpy(),
        }
    )
    mapping = {
        "columns": {"sex": "gender", "CRP (mg/L)": "crp (mg/dL)", "age": "months"},
        "values": {"sex": {"1": "Male", "2": "Female"}},
        "factors": {"age": 1 / 12},
    }
    np.testing.assert_allclose(risks(model, other, **mapping), risks(model, plain))
    np.testing.assert_array_equal(risks(model, plain.iloc[:, ::-1]), risks(model, plain))


def test_unknown_outcomes_keep_each_risk_with_its_row(model):
    frame = patients(1).astype({"died": float})
    frame.loc[::7, "died"] = np.nan
    np.testing.assert_allclose(risks(model, frame), model.risk(frame.dropna()))


def test_what_would_mislead_is_pointed_out(model):
    second = patients(1)
    assert doubts(judged(model, second.assign(age=second["age"] * 12))) == {"external-other-scale"}
    absent = external.external_verdict(judged(model, second, columns={"age": ABSENT}))
    assert absent.startswith("This is provisional: some inputs were not recorded.")
    assert "unseen-levels" in doubts(judged(model, second.assign(sex=second["sex"].str[1:])))
    same = judged(model, patients(0, 3000)[::-1])
    assert doubts(same) == {"external-same-cohort"}
    assert external.external_sentence(same).endswith("so this is no external validation.")
    icu = load_external(model, second.rename(columns={"died": "icu"}), outcome="icu")
    assert [check.status for check in icu.checks if check.code == "external-outcome"] == ["warning"]


@pytest.mark.parametrize(
    ("renamed", "mapping", "message"),
    [
        ({"age": "years"}, {}, "no column for “age”"),
        ({}, {"columns": {"age": "died"}}, "is the outcome column"),
        ({}, {"columns": {"Weight": "age"}}, "no variable “Weight”"),
        ({}, {"columns": {"age": "ages"}}, "no column “ages”"),
        ({}, {"values": {"sex": {"Male": "Man"}}}, "no level “Man”"),
        ({}, {"factors": {"sex": 2}}, "cannot be multiplied"),
        (
            {"CRP (mg/L)": "x (U/L)"},
            {"columns": {"CRP (mg/L)": "x (U/L)"}},
            "is in U/L, but the model expects",
        ),
    ],
)
def test_a_mapping_that_cannot_hold_is_refused(model, renamed, mapping, message):
    with pytest.raises(InputError, match=message):
        risks(model, patients(1, 100).rename(columns=renamed), **mapping)


def test_recalibration_is_learned_without_the_patients_that_judge_it(model):
    found = judged(model, patients(1, shift=-1.2))
    cohort, apart = found.analysis.cohort, recalibrate(found)
    x, held_out = sm.add_constant(logit(model.risk(cohort.frame))), np.empty(cohort.rows)
    for split in split_rows(cohort, Splits(), 0):
        held_out[split.test] = (
            sm.Logit(cohort.y[split.train], x[split.train]).fit(disp=0).predict(x[split.test])
        )
    brier = apart.evaluation.metric(RESCALED, "brier").estimate
    assert brier == pytest.approx(np.mean((held_out - cohort.y) ** 2), rel=1e-6)
    shifted, rescaled = apart.corrections[["intercept", "slope"]].to_numpy()
    np.testing.assert_allclose(rescaled, sm.Logit(cohort.y, x).fit(disp=0).params, rtol=1e-5)
    assert list(shifted) == pytest.approx([-1.2, 1], abs=0.25)
    assert "improves the risks" in recalibration_sentence(apart)
    assert found.analysis.evaluation.models == ["logistic"]
    assert "does not clearly" in recalibration_sentence(recalibrate(judged(model, patients(2))))


def test_an_outcome_with_levels_is_read_as_in_training():
    model = fit(load_cohort(simulate_admissions(400), outcome="Severity", exclude="Outcome"), "lda")
    second = simulate_admissions(300, seed=1)
    found = validate_external(model, load_external(model, second))
    cohort = found.analysis.cohort
    macro = roc_auc_score(cohort.y, model.probabilities(cohort.frame), multi_class="ovr")
    assert found.analysis.evaluation.metric("lda", "auroc").estimate == pytest.approx(macro)
    assert found.analysis.evaluation.synthetic
    assert len(printed_recalibration(recalibrate(found))) == 3
    with pytest.raises(InputError, match="predicts 4 levels"):
        load_external(model, second, outcome="Outcome")


def test_measurements_over_time_are_mapped_before_their_windows_are_made():
    measurements, stays = simulate_stays(60)
    cohort = load_cohort(measurements, stays=stays, features="last")
    model = fit(cohort, "lda")
    pulse = next(measure.name for measure in model.timeline.measures if measure.concept == "heart_rate")
    age = next(v.name for v in model.variables if v.name.lower().startswith("age"))
    renamed = measurements.rename(columns={pulse: "beats"}).assign(beats=lambda table: table["beats"] / 2)
    mapping = ColumnMap(columns={pulse: "beats", age: "years"}, factors={pulse: 2})
    again = load_external(model, renamed, mapping, stays=stays.rename(columns={age: "years"}))
    np.testing.assert_allclose(model.risk(again.frame), model.risk(cohort.frame))
    assert "external-same-cohort" in doubts(validate_external(model, again))
    keys = [model.timeline.columns[role] for role in ("id", "time")]
    numeric = [measure.name for measure in model.timeline.measures if not measure.levels]
    long = measurements.melt(keys, numeric).dropna().replace({"variable": {pulse: "beats"}})
    from_long = load_external(model, long, ColumnMap(columns={pulse: "beats"}), stays=stays)
    pd.testing.assert_series_equal(from_long.frame[f"{pulse}__last"], cohort.frame[f"{pulse}__last"])


def test_the_verdict_says_that_an_overlap_with_training_cannot_be_seen(model):
    assert external.external_verdict(judged(model, patients(0, 3000).head(500))).endswith(external.OVERLAP)


def test_a_row_of_units_is_converted_once(model, tmp_path):
    plain = patients(1)
    header, rows = plain.assign(**{"CRP (mg/L)": plain["CRP (mg/L)"] / 10}).to_csv(index=False).split("\n", 1)
    (tmp_path / "other.csv").write_text(f"{header}\n,years,mg/dL,,\n{rows}")
    assert risks(model, tmp_path / "other.csv") == pytest.approx(risks(model, plain))
