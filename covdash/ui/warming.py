"""While a visitor reads the first page, load what the next ones need."""

import importlib
import threading

from covdash.ui.pool import POOL

MODULES = ("pandas", "plotly.graph_objects", "covdash.cohort.cohort", "scipy.stats")
FIRST_PAGE = threading.Event()
_importing = threading.Lock()


def warm_after_first_page() -> None:
    def warm() -> None:
        FIRST_PAGE.wait()
        wait()
        POOL.keep_warm()

    threading.Thread(target=warm, daemon=True).start()


def wait() -> None:
    """One thread at a time, since libraries that peek into `sys.modules` trip over a half-imported pandas."""
    with _importing:
        for module in MODULES:
            importlib.import_module(module)
