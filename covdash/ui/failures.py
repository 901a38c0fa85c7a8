"""What a visitor is told when something fails, and what the log may hold."""

import logging
import os
import traceback

from covdash.errors import CovdashError


def explained(error: Exception) -> str:
    """A fault of ours is logged by its type and place alone, since its message may quote a patient's data."""
    if isinstance(error, CovdashError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The machine ran out of memory. Your work is kept. Try fewer models, variables or rows."
    kind = type(error).__name__
    place = "".join(traceback.format_tb(error.__traceback__))
    detail = f": {error}" if os.environ.get("COVDASH_DEBUG") else ""
    logging.getLogger("covdash").error("Unexpected %s%s\n%s", kind, detail, place)
    return (
        f"covdash met a fault of its own ({kind}). Your work is kept. "
        "The window that started covdash shows where it happened, without any patient data."
    )
