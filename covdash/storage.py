"""Writing a file so that a crash or a full disk leaves what was there before."""

import os
import tempfile
from pathlib import Path

from covdash.errors import StoredFileError


def _taken(path: Path) -> StoredFileError:
    return StoredFileError(f"{path.name} already exists. Choose another name, or overwrite it.")


def refuse_if_taken(path: Path, overwrite: bool) -> None:
    """For before a long job, whose result would otherwise be refused only at its end."""
    if not path.parent.is_dir():
        raise StoredFileError(f"{path.name} cannot be saved: there is no folder {path.parent}.")
    if path.exists() and not overwrite:
        raise _taken(path)


def write_atomically(path: Path, data: bytes, overwrite: bool = False) -> None:
    """The file appears whole or not at all, readable by its owner only."""
    path = Path(path)
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".covdash-") as folder:
            draft = Path(folder) / "draft"
            with draft.open("wb") as file:
                draft.chmod(0o600)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if not overwrite:
                # Claiming the name fails if it is taken, even by someone saving at the same moment.
                path.touch(mode=0o600, exist_ok=False)
            try:
                draft.replace(path)
            except OSError:
                if not overwrite:
                    path.unlink()
                raise
    except FileExistsError as error:
        raise _taken(path) from error
    except OSError as error:
        raise StoredFileError(
            f"{path.name} was not saved: {error.strerror or error}. Nothing already stored was changed."
        ) from error
