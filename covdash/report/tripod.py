"""The report's contents, in the order of TRIPOD+AI (Collins and others, BMJ 2024;385:e078378)."""

from dataclasses import dataclass

from covdash.cohort.overview import cohort_sentence
from covdash.cohort.words import quoted
from covdash.evaluation.findings import headline
from covdash.evaluation.subgroups import subgroup_columns
from covdash.report import exhibits, methods, tables
from covdash.report.repeating import provenance
from covdash.report.safe_cohort import check_words
from covdash.report.story import Exhibit, Story

Block = str | list[str] | Exhibit
"""A paragraph, a list of points, or a finding."""


@dataclass(frozen=True, eq=False)
class Topic:
    item: str
    """Its number in the checklist."""
    title: str
    blocks: tuple[Block, ...]
    author: str
    """What only the author can supply."""


def topic(item: str, title: str, *blocks: Block | None, author: str = "") -> Topic:
    return Topic(item, title, tuple(block for block in blocks if block), author)


def contents(story: Story) -> dict[str, list[Topic]]:
    summary = f"{cohort_sentence(story.cohort)} {headline(story.evaluation)}"
    return {
        "Abstract": [topic("2", "Summary", summary, exhibits.judgement(story))],
        "Introduction": [
            topic(
                "3",
                "Background",
                author="The care setting, existing models, who would use this one, and known inequalities.",
            ),
            topic("4", "Objectives", f"{story.subheading}, for the risk of {story.cohort.outcome.label}."),
        ],
        "Methods": _methods(story),
        "Open science": [
            topic(
                "18",
                "Funding, protocol, data and code",
                Exhibit("Provenance", "", table=provenance(story)),
                author="Funding, conflicts of interest, protocol, registration, and how to get the data.",
            ),
            topic("19", "Patient and public involvement", author="How they took part, or that they did not."),
        ],
        "Results": _results(story),
        "Discussion": _discussion(story),
    }


def _methods(story: Story) -> list[Topic]:
    recipes = story.analysis.protocol.recipes
    labels = quoted([subgroup_columns(story.cohort).get(name, name) for name in story.grouped_by], 20)
    return [
        topic(
            "5", "Data", methods.data(story), author="Where and when the data were collected, and why these."
        ),
        topic(
            "6",
            "Participants",
            methods.eligibility(story),
            author="The setting and centres, who was eligible, and the treatments given.",
        ),
        topic("7", "Data preparation", methods.preparation(story.cohort), tables.checks(story)),
        topic("8", "Outcome", methods.outcome(story), author="How, when and by whom it was assessed."),
        topic(
            "9",
            "Predictors",
            methods.predictors(story),
            tables.left_out(story),
            author="Why these were chosen, and how and when each was measured.",
        ),
        topic("10", "Sample size", tables.size(story)),
        topic("11", "Missing data", methods.missing_data(story), author="Why values are missing."),
        topic(
            "12",
            "Analytical methods",
            methods.validation(story),
            [methods.recipe_words(story, recipe) for recipe in recipes],
            methods.measures(story),
            methods.clustering(story),
        ),
        topic("13", "Class imbalance", "Nothing was resampled or weighted to balance the outcome."),
        topic(
            "14",
            "Fairness",
            f"Performance was examined within groups of {labels}." if labels else "No subgroup was examined.",
            author="Which groups matter here, and anything else done for fairness.",
        ),
        topic(
            "15",
            "Model output",
            f"{story.model} gives points, where higher is worse."
            if story.model in story.evaluation.points
            else f"{story.model} gives the risk of {story.cohort.outcome.label}, with no threshold.",
        ),
        topic(
            "16",
            "Training versus evaluation",
            f"Both come from this cohort, divided by {story.analysis.validation}." * bool(recipes),
            author="How this cohort differs from those that the existing scores were made in."
            * bool(story.analysis.protocol.scores),
        ),
        topic(
            "17",
            "Ethical approval",
            author="The approving committee, and consent or its waiver.",
        ),
    ]


def _results(story: Story) -> list[Topic]:
    fitted = story.analysis.models.get(story.model)
    refit = fitted and (
        f"The final {story.model} was then fitted to all rows, on {len(fitted.variables):,} variables."
    )
    return [
        topic(
            "20", "Participants", exhibits.cohort(story), tables.flow(story), tables.characteristics(story)
        ),
        topic("21", "Model development", f"{exhibits.basis(story)} {refit or ''}".strip()),
        topic(
            "22",
            "Model specification",
            exhibits.drivers(story),
            author="Where others can get the model. Its saved file specifies it in full."
            if fitted
            else "Where the model or score is published.",
        ),
        topic(
            "23",
            "Model performance",
            exhibits.leaderboard(story),
            exhibits.discrimination(story),
            exhibits.precision(story),
            exhibits.calibration(story),
            exhibits.usefulness(story),
            tables.measures(story),
            tables.levels(story),
            tables.comparisons(story),
            *tables.subgroups(story),
            tables.splits(story),
        ),
        topic("24", "Model updating", "No model was updated after it was judged."),
        *(
            [topic("", "Further results", *further)]
            if any(further := [exhibits.clusters(story), exhibits.patient(story)])
            else []
        ),
    ]


def cautions(story: Story) -> list[str]:
    """The checks that did not pass, then what holds of any such analysis."""
    checks = (check for check in story.analysis.checks if check.status in ("warning", "failed"))
    return [*dict.fromkeys(map(check_words, checks)), *methods.limits(story)]


def _discussion(story: Story) -> list[Topic]:
    return [
        topic(
            "25",
            "Interpretation",
            exhibits.full_verdict(story),
            author="What this means beside earlier studies, and for fairness.",
        ),
        topic("26", "Limitations", cautions(story), author="How far these patients stand for others."),
        topic(
            "27",
            "Usability of the model in the context of current care",
            author="How to handle poor or absent inputs, what users must know, and what comes next.",
        ),
    ]


def exhibits_in(parts: dict[str, list[Topic]]) -> list[Exhibit]:
    blocks = (block for topics in parts.values() for one in topics for block in one.blocks)
    return [block for block in blocks if isinstance(block, Exhibit)]
