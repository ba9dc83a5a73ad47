from engines.settings import Setting
from statelab.web.state.visitor import Visitor
from statelab.web.ui.page import Page


def test_a_callback_that_comes_after_its_widget_has_gone_changes_nothing():
    page, details = Page(Visitor(), "playground"), {}
    page.field("name", Setting("a", "Name", ""), lambda *_, **given: details.update(given))
    details["on_change"]()
    assert page.form.values == {}
