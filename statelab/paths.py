"""Where `app.py`, `pages/` and `assets/` are."""

from pathlib import Path

# Beside the package in a checkout, and inside it once installed.
_PACKAGE = Path(__file__).parent
SITE = _PACKAGE / "site" if (_PACKAGE / "site" / "app.py").exists() else _PACKAGE.parent
ASSETS = SITE / "assets"
RECORDINGS = ASSETS / "recordings"


def style_sheets() -> str:
    """All of `assets/styles/`, in order."""
    return "".join(path.read_text(encoding="utf-8") for path in sorted(ASSETS.glob("styles/*.css")))
