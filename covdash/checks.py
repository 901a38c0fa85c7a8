"""A check is a value, so that a page, the command line and a report all say the same thing."""

from collections.abc import Iterable
from typing import Any, Literal

from covdash.values import Value

Status = Literal["passed", "warning", "failed", "not_applicable"]


class Check(Value):
    code: str
    """Permanent, in kebab-case: programs may rely on it."""
    status: Status
    columns: tuple[str, ...] = ()
    evidence: str
    remedy: str = ""

    @property
    def message(self) -> str:
        return f"{self.evidence} {self.remedy}".strip()

    def record(self) -> dict[str, Any]:
        """As `--json` prints it."""
        return self.model_dump() | {"message": self.message}


def warning(code: str, columns: Iterable[object], evidence: str, remedy: str = "") -> Check:
    return Check(
        code=code, status="warning", columns=tuple(map(str, columns)), evidence=evidence, remedy=remedy
    )
