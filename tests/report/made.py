"""Small analyses to report on, and readers for the three kinds of file."""

import io
import json
from functools import cache
from html.parser import HTMLParser

import numpy as np
import pandas as pd
from pptx import Presentation
from scipy.special import expit

from covdash.analysis.cluster_study import study_clusters
from covdash.analysis.run import Protocol, run_analysis
from covdash.clusters.settings import ClusterSettings
from covdash.evaluation.splits import Splits
from covdash.modelling.recipe import Recipe
from tests.cohorts import cohort_of, mixed_cohort

AWKWARD = ["> 65", "*CRP*", "![x](y)", "<b>", "=1+1", "</script><i>", "{{7*7}} $a$", "{=1+1}"]


def analysed(cohort, *families, scores=(), **splits):
    recipes = tuple(family if isinstance(family, Recipe) else Recipe(family=family) for family in families)
    protocol = Protocol(recipes=recipes, scores=scores, splits=Splits(**{"folds": 3, **splits}))
    return run_analysis(cohort, protocol, cores=1)


@cache
def usual():
    return analysed(mixed_cohort(700), "logistic", "lda")


@cache
def usual_clusters():
    return study_clusters(usual().cohort, ClusterSettings(k=3, trees=20))


@cache
def awkward():
    """Each variable matters, so each is named in the charts."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(400, len(AWKWARD))), columns=AWKWARD)
    died = rng.random(400) < expit(frame.sum(axis=1) / 2)
    cohort = cohort_of(frame, died, levels=("<50 & well", "=died"))
    return analysed(cohort, Recipe(family="logistic", name="=<u>mine</u>"))


class Page(HTMLParser):
    """A report's visible text, tables, tags and charts."""

    def __init__(self, content):
        super().__init__()
        self.pieces, self.tables, self.tags, self.drawings, self._in = [""], [], [], [], None
        self.feed(content if isinstance(content, str) else content.decode())
        self.text = " ".join(self.pieces)

    def handle_starttag(self, tag, attrs):
        if tag == "span" and not attrs:  # these only guide line breaks
            return
        self.pieces.append("")
        self.tags.append((tag, dict(attrs)))
        self._in = dict(attrs).get("id") if tag == "script" and attrs else tag
        if tag == "table":
            self.tables.append([])
        elif tag == "tr":
            self.tables[-1].append([])
        elif tag in ("td", "th"):
            self.tables[-1][-1].append("")

    def handle_endtag(self, tag):
        if tag != "span":
            self._in = None

    def handle_data(self, data):
        if self._in == "drawings":
            self.drawings = json.loads(data)
        elif self._in not in ("script", "style"):
            self.pieces[-1] += data
            if self._in in ("td", "th"):
                self.tables[-1][-1][-1] += data


class Slides:
    def __init__(self, content):
        self.slides = list(Presentation(io.BytesIO(content)).slides)
        shapes = [shape for slide in self.slides for shape in slide.shapes]
        self.titles = [slide.shapes.title.text for slide in self.slides]
        self.text = " ".join(shape.text for shape in shapes if shape.has_text_frame)
        self.charts = {
            slide.shapes.title.text: shape.chart
            for slide in self.slides
            for shape in slide.shapes
            if shape.has_chart
        }
        self.tables = [
            [[cell.text.replace("\n", " ") for cell in row.cells] for row in shape.table.rows]
            for shape in shapes
            if shape.has_table
        ]


def sheets_of(content, **options):
    return pd.read_excel(io.BytesIO(content), sheet_name=None, engine="calamine", **options)


def cells_of(table):
    return [list(table.columns), *table.to_numpy().tolist()]
