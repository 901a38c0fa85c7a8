"""The saved analysis: settings, cohort, predictions, results and models, to open again without retraining.

It is a zip archive of JSON and Arrow tables: data, never code. Unlike a model file, it holds patients' rows.
"""

import io
import json
import zipfile
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from covdash.analysis.run import Analysis
from covdash.analysis.saved_archive import DAMAGED, open_archive, read_member, report_damage
from covdash.analysis.saved_records import decode_analysis, encode_analysis
from covdash.analysis.saved_schema import ContentRecord
from covdash.cohort.plan import Plan
from covdash.cohort.plan_migration import migrate_plan
from covdash.errors import StoredFileError
from covdash.storage import write_atomically

FORMAT = "covdash-analysis"
VERSION = 2
MANIFEST = "analysis.json"
MAX_UNPACKED_BYTES = 8_000_000_000
PATIENT_ROWS = (
    "A saved analysis holds patient-level rows: every patient's identifier, values, outcome and risks. "
    "Keep it as you would keep the cohort itself."
)


@dataclass(frozen=True, eq=False)
class SavedAnalysis:
    analysis: Analysis
    plan: Plan | None = None
    """The column choices that made its cohort, where they are known."""


def analysis_bytes(analysis: Analysis, plan: Plan | None = None) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        content = ContentRecord(analysis=encode_analysis(archive, analysis), plan=plan)
        manifest = {
            "format": FORMAT,
            "version": VERSION,
            "holds_patient_rows": True,
            "synthetic": analysis.cohort.synthetic,
            "content": content.model_dump(mode="json", by_alias=True),
        }
        archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
        archive.writestr("README.txt", f"{PATIENT_ROWS}\nOpen it on the Models page of covdash.\n")
        _refuse_if_large(archive)
    return file.getvalue()


def read_analysis(data: bytes) -> SavedAnalysis:
    foreign = StoredFileError("This is not a saved covdash analysis, whose name ends in .covdash.zip.")
    if not data.startswith(b"PK"):
        raise foreign
    with open_archive(data) as archive:
        _refuse_if_large(archive)
        if MANIFEST not in archive.namelist():
            raise foreign
        manifest_bytes = read_member(archive, MANIFEST)
        with report_damage(ValueError, RecursionError):
            manifest = json.loads(manifest_bytes)
        if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
            raise foreign
        if not isinstance(version := manifest.get("version"), int):
            raise StoredFileError(DAMAGED)
        if version > VERSION:
            raise StoredFileError(
                f"This analysis is in format {version}, and this covdash reads up to {VERSION}. "
                "Upgrade covdash."
            )
        with report_damage(ValidationError):
            content = ContentRecord.model_validate(manifest.get("content"))
        analysis = decode_analysis(archive, content.analysis)
    if not _is_consistent(analysis):
        raise StoredFileError(DAMAGED)
    return SavedAnalysis(analysis, content.plan and migrate_plan(content.plan, version))


def save_analysis(
    analysis: Analysis, path: Path | str, *, plan: Plan | None = None, overwrite: bool = False
) -> None:
    """The file holds patient-level rows."""
    write_atomically(Path(path), analysis_bytes(analysis, plan), overwrite)


def load_analysis(path: Path | str) -> Analysis:
    try:
        return read_analysis(Path(path).read_bytes()).analysis
    except OSError as error:
        raise StoredFileError(f"{Path(path).name} cannot be opened: {error.strerror}.") from error


def _refuse_if_large(archive: zipfile.ZipFile) -> None:
    if (size := sum(member.file_size for member in archive.infolist())) > MAX_UNPACKED_BYTES:
        raise StoredFileError(
            f"This analysis takes {size / 1e9:,.1f} GB unpacked, and the limit is "
            f"{MAX_UNPACKED_BYTES / 1e9:g} GB. Save its models and download its tables instead."
        )


def _is_consistent(analysis: Analysis) -> bool:
    """Whether the cohort's tables agree with each other, and the predictions are those of the cohort."""
    cohort = analysis.cohort
    table = analysis.predictions.table
    if not {"row", "outcome", "patient"} <= set(table) or table.empty or not cohort.rows:
        return False
    rows = table["row"].to_numpy()
    return bool(
        {len(part) for part in (cohort.frame, cohort.context, cohort.ids, cohort.person)} == {cohort.rows}
        and list(cohort.frame) == [variable.name for variable in cohort.variables]
        and all(
            indices.dtype.kind in "iu" and indices.min() >= 0 for indices in (rows, cohort.person, cohort.y)
        )
        and rows.max() < cohort.rows
        and cohort.y.max() < len(cohort.outcome.levels)
        and (cohort.y[rows] == table["outcome"].to_numpy()).all()
        and (cohort.person[rows] == table["patient"].to_numpy()).all()
    )
