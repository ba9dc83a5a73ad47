"""Long work inside a page's script."""

import pytest
from streamlit.testing.v1 import AppTest

from statelab.web.ui import working


def reporting(is_left):
    import streamlit as st

    from engines.stream import Progress
    from statelab.web.ui.working import working

    with working("Counting") as report:
        report(Progress("", 0.5))
        if not is_left:
            st.stop()


@pytest.mark.parametrize(("is_left", "bars"), [(False, 1), (True, 0)])
def test_the_bar_is_there_only_while_the_work_lasts(monkeypatch, is_left, bars):
    monkeypatch.setattr(working, "_BETWEEN_REPORTS", -1)
    page = AppTest.from_function(reporting, args=(is_left,), default_timeout=60).run()
    assert len(page.get("progress")) == bars
