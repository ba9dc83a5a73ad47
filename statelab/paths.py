"""Where `app.py`, `pages/` and `assets/` are: beside the package in a checkout, inside it once installed."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
SITE = _PACKAGE / "site" if (_PACKAGE / "site" / "app.py").exists() else _PACKAGE.parent
ASSETS = SITE / "assets"
