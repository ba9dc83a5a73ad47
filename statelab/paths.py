"""Where things are: this computer, and `app.py`, `pages/` and `assets/`."""

from pathlib import Path

LOOPBACK = ("127.0.0.1", "localhost", "::1")

# Beside the package in a checkout, and inside it once installed.
_PACKAGE = Path(__file__).parent
SITE = _PACKAGE / "site" if (_PACKAGE / "site" / "app.py").exists() else _PACKAGE.parent
ASSETS = SITE / "assets"
RECORDINGS = ASSETS / "recordings"
