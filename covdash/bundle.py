"""Where `app.py`, `pages/`, `models/` and `sample_data/` are: inside an installed package, or beside it."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

BUNDLE = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
