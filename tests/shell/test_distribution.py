import re
import subprocess
import sys
import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import run
from covdash.bundle import BUNDLE
from covdash.ui.frame import PAGES


def test_the_lock_satisfies_every_dependency_and_names_no_index():
    lock = (BUNDLE / "requirements.txt").read_text()
    assert "://" not in lock and not re.search(r"^-", lock, re.M)
    pins = [Requirement(line) for line in lock.splitlines() if line[:1].isalpha()]
    project = tomllib.loads((BUNDLE / "pyproject.toml").read_text())["project"]
    for group in (project["dependencies"], *project["optional-dependencies"].values()):
        for wanted in map(Requirement, group):
            versions = [str(pin.specifier)[2:] for pin in pins if pin.name == canonicalize_name(wanted.name)]
            assert versions and all(version in wanted.specifier for version in versions), wanted


def test_every_page_is_in_the_navigation():
    listed = {name for pages in PAGES.values() for name, _, _ in pages}
    assert {path.stem for path in (BUNDLE / "pages").glob("*.py")} == listed


HOME = """
import sys
from streamlit.testing.v1 import AppTest
app = AppTest.from_file(sys.argv[1]).run(timeout=120)
assert app.title and not app.exception
print(sorted({"pandas", "pydantic", "pyarrow", "scipy", "sklearn", "numba"} & set(sys.modules)))
"""


def test_the_home_page_imports_nothing_heavy():
    done = subprocess.run([sys.executable, "-c", HOME, BUNDLE / "app.py"], capture_output=True, text=True)
    assert done.stdout.strip() == "[]", done.stderr


def test_set_up_installs_once_and_again_only_after_a_change_or_a_failure(tmp_path, monkeypatch):
    commands, failures = [], iter([True])

    def pip(command, **options):
        commands.append(command[-1])
        if next(failures, False):
            raise subprocess.CalledProcessError(1, command)

    for name in ("requirements.txt", "pyproject.toml"):
        (tmp_path / name).write_text("first")
    monkeypatch.setattr(run, "ROOT", tmp_path)
    monkeypatch.setattr(run, "ENVIRONMENT", tmp_path / ".venv")
    monkeypatch.setattr(run.venv, "create", lambda folder, **options: folder.mkdir())
    monkeypatch.setattr(run.subprocess, "run", pip)
    assert run.main(["test"]) == 1
    run.install("test")
    run.install("test")
    run.install()
    (tmp_path / "requirements.txt").write_text("second")
    run.install()
    assert commands == [".[test]", ".[test]", "."]
