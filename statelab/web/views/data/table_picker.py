"""Choosing measurements. Points in a plane differ from other data, in that some are added by clicking."""

import streamlit as st

from engines.tables.measurements import Measurements
from engines.tables.points import PointsConfig
from statelab.data.spec import DataSpec
from statelab.data.tables import TABLE, Points
from statelab.web.ui.page import Page
from statelab.web.views.data.data_picker import describe_data, pick_details


def pick_table(page: Page) -> DataSpec[Measurements] | None:
    chosen = page.choice("data", TABLE.label, TABLE.choices | {Points.NAME: "Points in a plane"})
    if chosen != Points.NAME:
        return pick_details(page, TABLE, chosen)
    describe_data(Points())
    added = page.value("added", PointsConfig.settings()["added"])
    settings = PointsConfig.settings()
    shape = page.field("shape", settings["shape"])
    with st.expander("More settings for the points"):
        noise, points = page.field("noise", settings["noise"], st.slider), page.field("points", settings["points"])
    config = PointsConfig(shape=shape, noise=noise, points=points, added=added)
    if added:
        st.button("Clear the added points", on_click=lambda: page.form.set(added=None))
    config.added_points()  # a link's may be malformed
    return TABLE.from_link(page.shown)
