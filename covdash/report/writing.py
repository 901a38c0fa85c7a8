"""An analysis as a file to pass on: a report, slides or a workbook."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from covdash.analysis.run import Analysis
from covdash.errors import InputError
from covdash.report.exhibits import USUAL_STEPS, steps_of
from covdash.report.patient import cohort_example
from covdash.report.story import Story
from covdash.storage import refuse_if_taken, write_atomically

KINDS = (".html", ".pptx", ".xlsx")


def kind_of(path: Path) -> str:
    if path.suffix.lower() not in KINDS:
        raise InputError(f"{path.name} must end in .html (a report), .pptx (slides) or .xlsx (the tables).")
    return path.suffix.lower()


def rendered(story: Story, kind: str, steps: Iterable[str] = USUAL_STEPS) -> bytes:
    """`steps` are those of the slides. The report and the workbook have everything."""
    if kind == ".pptx":
        from covdash.report.slides import slides_bytes

        return slides_bytes(story, steps_of(story, steps))
    if kind == ".xlsx":
        from covdash.report.workbook import tables_bytes

        return tables_bytes(story)
    from covdash.report.web import report_html

    return report_html(story)


def story_of(
    analysis: Analysis, *, model: str | None = None, patient: str | None = None, **options: Any
) -> Story:
    """About the best model, unless another is named. `patient` is an identifier in the cohort."""
    model = model or analysis.evaluation.models[0]
    example = None if patient is None else cohort_example(analysis, model, str(patient))
    if options.get("subgroups") is not None:
        given = options["subgroups"]
        options["subgroups"] = (given,) if isinstance(given, str) else tuple(given)
    return Story(analysis, model, patient=example, **options)


def write_report(
    analysis: Analysis,
    path: Path | str,
    *,
    steps: Iterable[str] = USUAL_STEPS,
    overwrite: bool = False,
    **options: Any,
) -> None:
    """Write a report (.html), slides (.pptx) or all the tables (.xlsx).

    The options are `model`, `title`, `smallest`, `subgroups`, `clusters` (a ClusterStudy), `patient`, and
    the `source` and `plan` that the cohort was built from. See docs/presenting.md.
    """
    path = Path(path)
    kind = kind_of(path)
    refuse_if_taken(path, overwrite)
    write_atomically(path, rendered(story_of(analysis, **options), kind, steps), overwrite)
