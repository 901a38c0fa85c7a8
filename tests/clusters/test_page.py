import pytest

from covdash.analysis.run import Protocol, run_analysis
from covdash.modelling.recipe import Recipe
from tests.clusters.planted import planted


def said(app):
    assert not app.exception and not app.error
    return " ".join(element.value for element in app.markdown)


@pytest.fixture(scope="module")
def analysis():
    return run_analysis(planted(200)[0], Protocol(recipes=(Recipe(family="logistic"),)), cores=1)


def test_every_tab_opens_with_its_finding_and_no_old_clusters_pass_for_new_ones(dashboard, analysis):
    app = dashboard.finish(dashboard.open("clusters", analysis=analysis))
    assert "The 200 patients fall into 3 clusters" in said(app)
    findings = {
        "Added risk": "adds most",
        "Map": "Each dot is one of 200 patients",
        "How sure": "separate best into 3 clusters",
        "Models": "AUROC",
        "Risk grid": "profile",
    }
    for tab, words in findings.items():
        app.session_state["clusters tab"] = tab
        assert words in said(app.run())

    dashboard.workspace.cohort = planted(30)[0]
    assert "fall into" not in " ".join(element.value for element in app.run().markdown)
    assert "at least 40 patients" in dashboard.finish(app).error[0].value


def test_without_a_cohort_the_page_offers_the_samples(dashboard):
    app = dashboard.open("clusters")
    assert "needs a cohort" in app.info[0].value and "Case registry" in said(app)
