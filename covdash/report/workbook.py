"""Every table of the report as one Excel workbook, with the numbers behind its charts."""

import pandas as pd

from covdash.bedside.wording import NOTICE
from covdash.report import methods, tripod
from covdash.report.repeating import repeat
from covdash.report.sheets import workbook_bytes
from covdash.report.story import Story


def tables_bytes(story: Story) -> bytes:
    shown, again = tripod.exhibits_in(tripod.contents(story)), repeat(story, "report.xlsx")
    about = [
        (story.heading, story.subheading, f"{NOTICE} {methods.disclosure(story)}"),
        ("Command", again.command, again.note),
        *((one.title, one.sentence, one.note) for one in shown if one.sentence),
    ]
    sheets = {"Findings": pd.DataFrame(about, columns=["Subject", "Finding", "Note"])}
    sheets |= {one.title: one.table for one in shown if one.table is not None}
    sheets |= {f"Data, {one.title.lower()}": one.numbers for one in shown if one.numbers is not None}
    if not story.hiding:
        whole = vars(story.evaluation).items()
        sheets |= {
            f"All {name}": table for name, table in whole if isinstance(table, pd.DataFrame) and len(table)
        }
    return workbook_bytes(sheets, synthetic=story.cohort.synthetic)
