"""The model file: JSON that holds numbers and words, never code and never a patient's row."""

import hashlib
import json
import math
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ValidationError

from covdash.errors import StoredFileError
from covdash.modelling.model import RiskModel
from covdash.storage import write_atomically
from covdash.values import MAX_NUMBERS, Value

FORMAT = "covdash-model"
VERSION = 2
SUFFIX = ".covdash.json"
MAX_BYTES = 500_000_000
CHECK_ROWS = 6
NEEDS_ROWS = (
    "This model fills gaps by KNN, which needs real patients' rows, and a model file never holds one. "
    "Train it with MICE imputation to save it."
)


class _SelfCheck(Value):
    """Synthetic rows, and the probabilities that the model gave them when it was saved."""

    rows: dict[str, list[float | str | None]]
    probabilities: list[list[float]]

    def matches_shape(self, model: RiskModel) -> bool:
        for variable in model.variables:
            cells = self.rows.get(variable.name, [])
            cell_type = str if variable.kind == "categorical" else float
            if len(cells) != len(self.probabilities) or not all(
                isinstance(c, cell_type | None) for c in cells
            ):
                return False
        return {len(row) for row in self.probabilities} == {len(model.outcome.levels)}


def dumps(model: RiskModel) -> bytes:
    if not model.savable:
        raise StoredFileError(NEEDS_ROWS)
    rows = _made_up_rows(model)
    content = {
        "model": model.model_dump(mode="json"),
        "check": {"rows": rows, "probabilities": model.probabilities(_typed(rows, model)).tolist()},
    }
    data = json.dumps(
        {"format": FORMAT, "version": VERSION, "sha256": _checksum(content), **content}
    ).encode()
    _parsed(data)  # so that nothing is saved that could not be opened
    return data


def loads(data: bytes) -> RiskModel:
    try:
        stored = _parsed(data)
    except (ValueError, RecursionError) as error:
        if data.lstrip().startswith(b'{"format": "covdash-model"'):
            raise StoredFileError("This model file is cut short or damaged. Copy it again.") from error
        stored = None
    if not isinstance(stored, dict) or stored.get("format") != FORMAT:
        raise StoredFileError(
            f"This is not a covdash model file, whose name ends in {SUFFIX}. "
            "Pickle and joblib files are never opened, because opening one runs code."
        )
    if isinstance(stored.get("version"), int) and stored["version"] > VERSION:
        raise StoredFileError(
            f"This model is in format {stored['version']}, and this covdash reads up to {VERSION}. "
            "Upgrade covdash."
        )
    return _verify_model(stored)


def save_model(model: RiskModel, path: Path | str, overwrite: bool = False) -> None:
    write_atomically(Path(path), dumps(model), overwrite)


def load_model(path: Path | str) -> RiskModel:
    path = Path(path)
    try:
        _refuse_if_large(path.stat().st_size)
        return loads(path.read_bytes())
    except OSError as error:
        raise StoredFileError(f"{path.name} cannot be opened: {error.strerror}.") from error


def _parsed(data: bytes) -> Any:
    """The JSON, if it is within the limits on bytes and, before any array is unpacked, on numbers."""
    _refuse_if_large(len(data))
    numbers = 0

    def counted(part: dict[str, Any]) -> dict[str, Any]:
        nonlocal numbers
        if isinstance(shape := part.get("shape"), list) and all(isinstance(side, int) for side in shape):
            numbers += abs(math.prod(shape))
        if numbers > MAX_NUMBERS:
            raise StoredFileError(
                f"This model has over {MAX_NUMBERS:,} numbers. Use fewer trees or larger leaves."
            )
        return part

    return json.loads(data, object_hook=counted)


def _verify_model(stored: dict[str, Any]) -> RiskModel:
    """The checksum comes first. Past it the file is as it was saved, so an exception is covdash's own."""
    content = {"model": stored.get("model"), "check": stored.get("check")}
    if stored.get("version") not in range(1, VERSION + 1) or stored.get("sha256") != _checksum(content):
        raise _make_damage_error("it was changed after it was saved")
    try:
        model = RiskModel.model_validate(content["model"])
        check = _SelfCheck.model_validate(content["check"])
    except ValidationError as error:
        raise _make_damage_error(error.errors()[0]["msg"]) from error
    if not model.savable:
        raise _make_damage_error("it holds rows of data")
    if not check.matches_shape(model):
        raise _make_damage_error("its check rows do not match its variables")
    actual = model.probabilities(_typed(check.rows, model))
    if not np.allclose(actual, check.probabilities, rtol=0, atol=1e-9):
        raise _make_damage_error("it no longer gives the risks that it gave when it was saved")
    return model


def _make_damage_error(reason: str) -> StoredFileError:
    return StoredFileError(f"This model file is damaged: {reason}.")


def _refuse_if_large(size: int) -> None:
    if size > MAX_BYTES:
        raise StoredFileError(
            f"This model takes {size / 1e6:,.0f} MB, and the limit is {MAX_BYTES / 1e6:,.0f} MB. "
            "Use fewer trees or larger leaves."
        )


def _checksum(content: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _made_up_rows(model: RiskModel) -> dict[str, list[Any]]:
    """Random values within the training ranges, and one row with nothing at all."""
    rng, rows = np.random.default_rng(0), {}
    for variable in model.variables:
        if variable.kind == "categorical":
            values = rng.choice(variable.levels or [""], CHECK_ROWS).tolist()
        else:
            values = rng.uniform(*model.card.ranges.get(variable.name, (18_000, 21_000)), CHECK_ROWS).tolist()
        rows[variable.name] = [*values, None]
    return rows


def _typed(rows: dict[str, list[Any]], model: RiskModel) -> pd.DataFrame:
    columns: dict[str, Any] = {}
    for variable in model.variables:
        values = rows[variable.name]
        if variable.kind == "categorical":
            columns[variable.name] = pd.Categorical(values)
        else:
            numbers = np.array(values, float)
            columns[variable.name] = pd.to_datetime(numbers, unit="D") if variable.kind == "date" else numbers
    return pd.DataFrame(columns)
