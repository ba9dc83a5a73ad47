"""Choices that make sense for one data set only, and so are put away when another is picked."""

from collections.abc import Sequence

from statelab.web.state.form import PUBLIC
from statelab.web.ui.page import Page

_NAMING_THE_DATA = ("data", "regex", "shape")  # the pickers' other settings only draw another sample of it


def keep_with_data(page: Page, names: Sequence[str]) -> None:
    """Call after the data is picked, and before any of these settings is read."""
    public_name = " ".join(str(page.shown[name]) for name in _NAMING_THE_DATA if name in page.shown)
    page.form.keep_with(public_name if page.about == PUBLIC else page.about, names)
