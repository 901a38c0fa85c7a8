import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pandas as pd
import pytest

from covdash.analysis.loading import cohort_from
from covdash.analysis.opening import Loaded, load
from covdash.analysis.run import Protocol, run_analysis
from covdash.errors import InputError
from covdash.evaluation.splits import Splits
from covdash.modelling.recipe import Recipe
from covdash.samples.catalogue import FOLDER, SAMPLES
from covdash.samples.tongji import SHA256, download_tongji
from covdash.studies.presets import studies
from covdash.studies.running import Effort, include_hospital_use, protocols, run_study
from covdash.studies.words import printed_part, replication_finding
from tests.cohorts import mixed_cohort


@pytest.mark.parametrize("name", studies())
def test_each_study_suits_its_sample_and_gives_valid_recipes(name):
    study = studies()[name]
    source, plan = SAMPLES[study.sample].load()
    cohort = include_hospital_use(study, Loaded(source, plan, cohort_from(source, plan))).cohort
    assert ("Hospitalised" in cohort.frame) == (study.sample == "registry")
    planned, skipped = protocols(study, cohort, Effort(max_splits=None, paper_settings=True))
    assert len(skipped) == (name == "ensembles")  # it has a part for each of two outcomes
    assert next(iter(planned.values())).splits.repeats == study.parts[0].splits.repeats
    assert all(len(model.published) <= len(study.metrics) for part in study.parts for model in part.models)


def test_a_study_gives_the_ordinary_figures_beside_the_published_ones():
    loaded = load(pd.read_csv(FOLDER / "admissions.csv", nrows=400), outcome="Outcome", exclude="Severity")
    found = run_study("toronto", loaded, Effort(max_splits=2))
    protocol = Protocol(
        recipes=[Recipe(family="lda", preparation={"skewed_scaling": "standard"})],
        splits=Splits(scheme="repeated", repeats=2),
    )
    expected = run_analysis(loaded.cohort, protocol, refit=False).evaluation.metric("lda", "auroc").estimate
    row = printed_part(found, "Random splits").set_index("Model").loc["lda"]
    assert row["AUROC"] == f"{expected:.3f} [0.956]" and row["Calibration slope"].endswith("[0.36]")
    assert "The xgboost model had AUROC 0.9669" in replication_finding(
        found
    ) and "synthetic" in replication_finding(found)
    told = " ".join(found.differences)
    assert "The study used 200 splits" in told and "needs a column with each patient's date" in told


def test_a_study_that_cannot_run_says_why():
    with pytest.raises(InputError, match="needs measurements over time"):
        protocols(studies()["trajectories"], mixed_cohort(), Effort())


def test_the_page_runs_a_study_on_the_loaded_cohort_or_else_a_sample(dashboard):
    loaded = load(pd.read_csv(FOLDER / "admissions.csv", nrows=400), outcome="Outcome", exclude="Severity")
    app = dashboard.open("studies", **vars(loaded))
    app.pills(key="study").set_value("trajectories").run()
    assert any("A synthetic sample stands in" in caption.value for caption in app.caption)
    app.pills(key="study").set_value("clustered-forest").run()
    next(button for button in app.button if button.label == "Run this study").click().run()
    shown = dashboard.finish(app).dataframe[0].value.set_index("Model")
    assert shown.loc["boosted-forest", "PPV"].endswith("[0.59]")
    assert 0.65 < float(shown.loc["clustered-forest", "AUROC"]) < 1


@pytest.fixture
def served(tmp_path):
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), partial(Quiet, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_download_that_fails_or_differs_loads_nothing(served, tmp_path):
    (tmp_path / "other.xlsx").write_bytes(b"something else")
    with pytest.raises(InputError, match="checksum differs"):
        download_tongji(f"{served}/other.xlsx")
    with pytest.raises(InputError, match=r"could not be downloaded.*404"):
        download_tongji(f"{served}/absent.xlsx")


def test_the_download_arrives_with_its_columns_mapped(real_data, served, tmp_path):
    workbook = real_data / "tongji" / "time_series_375_prerpocess_en.xlsx"
    assert hashlib.sha256(workbook.read_bytes()).hexdigest() == SHA256
    (tmp_path / "tongji.xlsx").symlink_to(workbook)
    cohort = cohort_from(*download_tongji(f"{served}/tongji.xlsx"))
    assert (cohort.rows, cohort.events, cohort.synthetic) == (3_867, 162, False)
