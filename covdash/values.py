"""The base of every setting and stored value: frozen, validated, and plain JSON on disk."""

import base64
import hashlib
import math
import operator
import zlib
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator, ValidationError

from covdash.errors import InputError

MAX_NUMBERS = 100_000_000
"""In all the arrays of one stored value."""

Progress = Callable[[float, str], None]
"""Called with the share of a job that is done and what is happening now."""


def silent(done: float, doing: str) -> None:
    """The Progress that tells no one."""


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()


def settled[Settings: Value](kind: type[Settings], /, **given: Any) -> Settings:
    """A value made from the user's settings, or an InputError that names the one at fault."""
    try:
        return kind(**given)
    except ValidationError as error:
        problem = error.errors()[0]
        name = next((str(part) for part in reversed(problem["loc"]) if isinstance(part, str)), "")
        if problem["type"] == "extra_forbidden":
            known = f" Choose from: {', '.join(kind.model_fields) or 'none'}." * (len(problem["loc"]) == 1)
            raise InputError(f'There is no setting "{name}".{known}') from error
        reason = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        raise InputError(f"The setting {name} cannot be {problem['input']!r}: {reason}.") from error


def _array(dtype: str) -> PlainValidator:
    def read(given: Any) -> NDArray[Any]:
        if isinstance(given, dict):
            given = _unpacked(given, dtype)
        elif given is None or np.isscalar(given):
            raise ValueError("expected an array")
        array = np.array(given, dtype=dtype, order="C")
        if not np.isfinite(array).all():
            raise ValueError("an array holds a number that is not finite")
        return array

    return PlainValidator(read)


def _packed(array: NDArray[Any]) -> dict[str, Any]:
    """Every number's first byte, then every second, and so on: like bytes together compress far better."""
    planes = np.frombuffer(array.tobytes(), np.uint8).reshape(-1, array.itemsize).T
    return {"shape": list(array.shape), "data": base64.b64encode(zlib.compress(planes.tobytes(), 1)).decode()}


def _unpacked(packed: dict[str, Any], dtype: str) -> NDArray[Any]:
    try:
        count, size = math.prod(map(operator.index, packed["shape"])), np.dtype(dtype).itemsize
        if not 0 <= count <= MAX_NUMBERS:
            raise ValueError("an array's shape is impossible")
        data = zlib.decompressobj().decompress(
            base64.b64decode(packed["data"], validate=True), count * size + 1
        )
        planes = np.frombuffer(data, np.uint8).reshape(size, count)
        return np.frombuffer(planes.T.tobytes(), dtype).reshape(packed["shape"])
    except (KeyError, TypeError, OverflowError, zlib.error) as error:
        raise ValueError("an array needs its shape and data") from error


Floats = Annotated[NDArray[np.float64], _array("<f8"), PlainSerializer(_packed, when_used="json")]
Integers = Annotated[NDArray[np.int32], _array("<i4"), PlainSerializer(_packed, when_used="json")]
