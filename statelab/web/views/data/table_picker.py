"""Choosing measurements: points in a plane, a built-in table, or one of the visitor's data sets."""

import streamlit as st

from engines.tables.measurements import Measurements
from engines.tables.points import PointsConfig
from statelab.data.spec import DataSpec
from statelab.data.tables import BUILT_IN_TABLES, Points
from statelab.web.ui.page import Page
from statelab.web.views.data.set_kinds.tables import TABLE_SETS
from statelab.web.views.data.set_picker import pick_data_set


def pick_table(page: Page) -> DataSpec[Measurements] | None:
    """The spec that the page's fields name: the way back from a spec's `link`."""
    kinds = {Points.NAME: "Points in a plane"} | {name: spec.label for name, spec in BUILT_IN_TABLES.items()}
    kind = page.choice("data", "Data", kinds | {"upload": "Upload or pick a table"})
    if kind == "upload":
        data_set = pick_data_set(page, TABLE_SETS, with_test=True)
        return TABLE_SETS.spec(data_set, page.visitor.shelf) if data_set else None
    return _points(page) if kind == Points.NAME else BUILT_IN_TABLES[kind]


def _points(page: Page) -> Points | None:
    added = page.value("added", PointsConfig.settings()["added"])
    config = page.config(PointsConfig, {"added": added}, skip=["added"], widgets={"noise": st.slider})
    if added:
        st.button("Clear the added points", on_click=lambda: page.form.set(added=None))
    if config is None:
        return None
    config.added_points()  # a link's may be malformed
    return Points(config)
