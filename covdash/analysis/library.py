"""Saved models and analyses in the user's data folder: each visitor's own, and the shared model list."""

import os
import re
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Literal
from urllib.parse import quote, unquote

import platformdirs

from covdash.bundle import BUNDLE
from covdash.errors import InputError, StoredFileError
from covdash.modelling.model import RiskModel
from covdash.modelling.model_file import SUFFIX as MODEL_SUFFIX
from covdash.modelling.model_file import dumps, load_model
from covdash.storage import write_atomically

ANALYSIS_SUFFIX = ".covdash.zip"
LONGEST_NAME = 60
ABANDONED_SECONDS = 600
Shelf = Literal["saved", "shared", "demo"]


def data_folder() -> Path:
    return Path(os.environ.get("COVDASH_DATA") or platformdirs.user_data_path("covdash", appauthor=False))


@dataclass(frozen=True)
class Entry:
    """A stored file, which has not been opened."""

    name: str
    path: Path
    shelf: Shelf
    mine: bool
    size: int
    modified: datetime

    def model(self) -> RiskModel:
        return _loaded(self.path, self.size, self.modified)

    def content(self) -> bytes:
        with _plainly(f"'{self.name}' could not be read"):
            return self.path.read_bytes()


@lru_cache(maxsize=32)
def _loaded(path: Path, size: int, modified: datetime) -> RiskModel:
    return load_model(path)


@dataclass(frozen=True)
class Library:
    """What one visitor can see and change."""

    root: Path
    owner: str

    @property
    def folder(self) -> Path:
        return self.root / "visitors" / self.owner

    @property
    def _published(self) -> Path:
        return self.root / "shared" / self.owner

    def models(self) -> list[Entry]:
        """The visitor's own, then everyone's published models, then the demos."""
        return [
            *self._entries([self.folder], MODEL_SUFFIX, "saved"),
            *self._entries(self._published.parent.glob("*"), MODEL_SUFFIX, "shared"),
            *self._entries([BUNDLE / "models"], MODEL_SUFFIX, "demo"),
        ]

    def analyses(self) -> list[Entry]:
        return self._entries([self.folder], ANALYSIS_SUFFIX, "saved")

    def save_model(self, model: RiskModel, name: str, *, overwrite: bool = False) -> None:
        named = model.model_copy(update={"name": name.strip()})
        self._write(self.folder, name, MODEL_SUFFIX, dumps(named), overwrite)

    def save_analysis(self, content: bytes, name: str, *, overwrite: bool = False) -> None:
        self._write(self.folder, name, ANALYSIS_SUFFIX, content, overwrite)

    def publish(self, entry: Entry) -> None:
        """Put a copy on the shared list. Only its publisher can take it off."""
        self._write(self._published, self._own(entry).name, MODEL_SUFFIX, dumps(entry.model()), False)

    def rename(self, entry: Entry, name: str) -> None:
        """The old file goes only once the new one is whole."""
        if name.strip() != self._own(entry).name:
            renamed = entry.model().model_copy(update={"name": name.strip()})
            self._write(entry.path.parent, name, MODEL_SUFFIX, dumps(renamed), False)
            self.delete(entry)

    def delete(self, entry: Entry) -> None:
        with _plainly(f"'{entry.name}' was not deleted"):
            self._own(entry).path.unlink(missing_ok=True)

    def _own(self, entry: Entry) -> Entry:
        if entry.path.parent not in (self.folder, self._published):
            raise StoredFileError(f"'{entry.name}' is not yours to change. Save a copy of it first.")
        return entry

    def _entries(self, folders: Iterable[Path], suffix: str, shelf: Shelf) -> list[Entry]:
        found = []
        for folder in folders:
            mine = folder in (self.folder, self._published)
            for path in folder.glob(f"*{suffix}"):
                try:
                    status = path.stat()
                except FileNotFoundError:  # deleted in another tab just now
                    continue
                if status.st_size:  # an empty file is a name claimed by a save that never finished
                    name, modified = (
                        unquote(path.name[: -len(suffix)]),
                        datetime.fromtimestamp(status.st_mtime),
                    )
                    found.append(Entry(name, path, shelf, mine, status.st_size, modified))
        return sorted(found, key=lambda entry: (entry.name.casefold(), entry.path))

    def _write(self, folder: Path, name: str, suffix: str, content: bytes, overwrite: bool) -> None:
        path = folder / (_file_stem(name) + suffix)
        with _plainly(f"'{name}' was not saved"):
            for level in (self.root, folder.parent, folder):
                level.mkdir(mode=0o700, parents=True, exist_ok=True)
            _clear_abandoned(folder)
        write_atomically(path, content, overwrite)


def _file_stem(name: str) -> str:
    """Any name, as one that stays inside its folder on every system and can be read back."""
    name = name.strip()
    if not 0 < len(name) <= LONGEST_NAME:
        raise InputError(f"Give a name of 1 to {LONGEST_NAME} characters.")
    return re.sub(r'[\x00-\x1f<>:"/\\|?*%]', lambda unsafe: quote(unsafe[0], safe=""), name)


def _clear_abandoned(folder: Path) -> None:
    """What a crash in mid-save leaves: a hidden draft, or an empty file."""
    for path in folder.iterdir():
        status = path.stat()
        if time.time() - status.st_mtime > ABANDONED_SECONDS:
            if path.is_dir() and path.name.startswith(".covdash-"):
                shutil.rmtree(path, ignore_errors=True)
            elif path.name.endswith((MODEL_SUFFIX, ANALYSIS_SUFFIX)) and not status.st_size:
                path.unlink(missing_ok=True)


@contextmanager
def _plainly(what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoredFileError(f"{what}: {error.strerror}. Nothing already stored was changed.") from error
