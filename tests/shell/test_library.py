import errno
import os
import subprocess
import sys
import time

import numpy as np
import pytest

from covdash.analysis.library import Library, data_folder
from covdash.bundle import BUNDLE
from covdash.errors import InputError, StoredFileError


@pytest.fixture
def mine(tmp_path):
    return Library(tmp_path, "me")


@pytest.fixture
def theirs(tmp_path):
    return Library(tmp_path, "them")


def shelf(library, name="saved"):
    return [entry for entry in library.models() if entry.shelf == name]


def files(library):
    return {path: path.read_bytes() for path in library.root.rglob("*") if path.is_file()}


def test_saved_work_lives_outside_the_package(monkeypatch):
    monkeypatch.delenv("COVDASH_DATA")
    assert data_folder().name == "covdash" and not data_folder().is_relative_to(BUNDLE)


@pytest.mark.parametrize(
    "name", ["ICU 2024", "../../up", "a/b\\c", "=1+1 *CRP* <b>", "50%25", ".hidden", "死亡"]
)
def test_any_name_is_kept_and_stays_in_the_visitors_folder(mine, model, analysis, name):
    mine.save_model(model, name)
    (entry,) = shelf(mine)
    assert entry.name == entry.model().name == name
    assert list(files(mine)) == [entry.path] and entry.path.parent == mine.folder
    assert np.array_equal(entry.model().risk(analysis.cohort.frame), model.risk(analysis.cohort.frame))


@pytest.mark.parametrize("name", ["", "  ", "x" * 61])
def test_a_name_is_needed(mine, model, name):
    with pytest.raises(InputError, match="1 to 60 characters"):
        mine.save_model(model, name)


def test_nothing_is_overwritten_unasked(mine, model, analysis):
    mine.save_model(model, "a")
    mine.save_model(model, "b")
    before = files(mine)
    with pytest.raises(StoredFileError, match="already exists"):
        mine.save_model(analysis.models["tree"], "a")
    with pytest.raises(StoredFileError, match="already exists"):
        mine.rename(shelf(mine)[0], "b")
    assert files(mine) == before
    mine.save_model(analysis.models["tree"], "a", overwrite=True)
    assert shelf(mine)[0].model().recipe.family == "tree"


def test_saved_work_is_private_until_published_and_only_its_owner_can_change_it(mine, theirs, model):
    mine.save_model(model, "ours")
    mine.save_analysis(b"rows", "ours")
    assert shelf(theirs) == shelf(theirs, "shared") == theirs.analyses() == []
    mine.publish(shelf(mine)[0])
    (published,) = shelf(theirs, "shared")
    assert (published.name, published.mine, published.model().card) == ("ours", False, model.card)
    for change in (theirs.delete, theirs.publish, lambda entry: theirs.rename(entry, "taken")):
        with pytest.raises(StoredFileError, match="not yours"):
            change(published)
    mine.delete(shelf(mine, "shared")[0])
    assert shelf(theirs, "shared") == [] and len(shelf(mine)) == 1


def test_a_full_disk_is_named_and_damages_nothing(mine, model, analysis, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    mine.save_model(model, "a")
    before = files(mine)
    monkeypatch.setattr(os, "fsync", full)
    for change in (
        lambda: mine.save_model(analysis.models["tree"], "a", overwrite=True),
        lambda: mine.save_analysis(b"rows", "new"),
        lambda: mine.rename(shelf(mine)[0], "b"),
    ):
        with pytest.raises(StoredFileError, match=r"No space left on device\. Nothing already stored"):
            change()
    assert files(mine) == before


def test_a_data_folder_that_cannot_be_made_is_named(tmp_path, model):
    (tmp_path / "file").touch()
    with pytest.raises(StoredFileError, match="'a' was not saved"):
        Library(tmp_path / "file", "me").save_model(model, "a")


CRASH = """
import os, sys
from covdash.storage import write_atomically
os.fsync = lambda descriptor: os._exit(9)
write_atomically(sys.argv[1], b"half of the new rows", overwrite=True)
"""


def test_a_crash_in_mid_save_damages_nothing_and_its_draft_is_cleared(mine):
    mine.save_analysis(b"old rows", "a")
    (entry,) = mine.analyses()
    assert subprocess.run([sys.executable, "-c", CRASH, entry.path], cwd=BUNDLE).returncode == 9
    (mine.folder / "claimed.covdash.zip").touch()
    assert [found.content() for found in mine.analyses()] == [b"old rows"]
    assert b"half of the new rows" in files(mine).values()
    for path in mine.folder.iterdir():
        os.utime(path, (time.time() - 3600,) * 2)
    mine.save_analysis(b"more rows", "claimed")
    assert sorted(files(mine).values()) == [b"more rows", b"old rows"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")
def test_other_accounts_on_the_machine_cannot_read_saved_work(mine):
    mine.save_analysis(b"rows", "a")
    assert [path.stat().st_mode & 0o077 for path in (mine.folder, mine.analyses()[0].path)] == [0, 0]
