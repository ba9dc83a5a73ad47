"""Where `app.py`, `pages/` and `assets/` are."""

from pathlib import Path

# Beside the package in a checkout, and inside it once installed.
_PACKAGE = Path(__file__).parent
SITE = _PACKAGE / "site" if (_PACKAGE / "site" / "app.py").exists() else _PACKAGE.parent
ASSETS = SITE / "assets"
RECORDINGS = ASSETS / "recordings"
