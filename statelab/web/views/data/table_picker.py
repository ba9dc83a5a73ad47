"""Choosing measurements. Points in a plane differ from other data, in that some are added by clicking."""

from typing import Any

import streamlit as st

from engines.tables.measurements import Measurements
from engines.tables.points import PointsConfig
from engines.tables.target import CLASSIFY, REGRESS, other_task
from statelab.data.pictures import ALBUM
from statelab.data.spec import DataSpec
from statelab.data.tables import TABLE, Points, TableFiles
from statelab.web.ui.page import Page
from statelab.web.views.data.data_picker import describe_data, pick_details
from statelab.web.views.data.set_picker import choose_source

_TASKS = {CLASSIFY: "Classes", REGRESS: "A number"}


def _choose_task(page: Page, table: Measurements) -> None:
    """For a target such as a rating, which could be either. The choice is kept with the data set."""
    if not (other := other_task(table)):
        return
    data_set, key = page.about, f"task-{page.about}-{other}"

    def changed() -> None:
        page.visitor.shelf.set_options(data_set, task=other, label_column=table.layout.label)

    taken = int(other == CLASSIFY)
    st.radio("Predict the target as", _TASKS, taken, _TASKS.__getitem__, key=key, on_change=changed, horizontal=True)


def pick_table(page: Page, or_pictures: bool = False) -> DataSpec[Any] | None:
    choices = TABLE.choices | {Points.NAME: "Points in a plane"} | (ALBUM.choices if or_pictures else {})
    chosen = choose_source(page, TABLE.label, choices, [TABLE, ALBUM] if or_pictures else [TABLE])
    if chosen in ALBUM.choices:
        return pick_details(page, ALBUM, chosen)
    if chosen != Points.NAME:
        spec = pick_details(page, TABLE, chosen)
        if isinstance(spec, TableFiles):
            _choose_task(page, spec.reading().measurements)
        return spec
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
