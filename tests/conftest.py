import uuid
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
SHARED_DATA = ROOT.parent / "shared" / "data"


@pytest.fixture(scope="session")
def real_data():
    """The folder of real cohorts, which is not part of the project."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the real cohorts are not beside this checkout")
    return SHARED_DATA


@pytest.fixture(autouse=True)
def data_folder(tmp_path_factory, monkeypatch):
    """No test touches the user's own saved work, or reaches an operator's cluster."""
    folder = tmp_path_factory.getbasetemp() / f"data-{uuid.uuid4().hex}"
    monkeypatch.setenv("COVDASH_DATA", str(folder))
    monkeypatch.delenv("COVDASH_SCHEDULER", raising=False)
    return folder


class Dashboard:
    """One visitor to the whole app, without a browser."""

    def __init__(self):
        from covdash.ui.memory import WORKSPACES

        self.workspace = WORKSPACES.of(uuid.uuid4().hex)

    def open(self, page="home", *, analysis=None, **held):
        """A new tab on this page. `held` sets the workspace's source, plan, cohort or protocol first."""
        from streamlit.testing.v1 import AppTest

        if analysis is not None:
            self.workspace.adopt(analysis)
        for name, value in held.items():
            setattr(self.workspace, name, value)
        app = AppTest.from_file(ROOT / "app.py", default_timeout=120)
        app.session_state["visitor"] = self.workspace.owner
        app.run()
        return app if page == "home" else app.switch_page(f"pages/{page}.py").run()

    def finish(self, app):
        """Wait for the visitor's background jobs, and draw the page again."""
        for job in list(self.workspace.jobs.values()):
            assert job.ended.wait(300)
        return app.run()


@pytest.fixture
def dashboard():
    from covdash.ui.memory import WORKSPACES

    visitor = Dashboard()
    yield visitor
    WORKSPACES.clear(visitor.workspace.owner)
