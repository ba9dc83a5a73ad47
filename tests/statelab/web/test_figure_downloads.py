"""The address from which a page fetches a figure's file."""

import pytest
from starlette.requests import Request

from engines import limits
from statelab.figures.panel import axis, line, message, plot
from statelab.web.server.downloads import figure_files
from statelab.web.state import visitor as visitors

CURVE = plot("Curve", [line("a", [0, 1000], [1, 2], "#000000")], axis("x"), axis("y", type="log"))


@pytest.fixture
def visitor():
    admitted = visitors.admit()
    admitted.screen.still_panels |= {"curve": CURVE, "words": message("No figure.")}
    yield admitted
    visitors.forget(admitted)


def ask(token, panel, query=""):
    scope = {"type": "http", "path_params": {"token": token, "panel": panel}, "query_string": query.encode()}
    return figure_files.serve(Request(scope))


def test_only_a_visitors_own_figures_are_served_and_only_until_their_data_is_forgotten(visitor):
    assert ask(visitor.token, "curve", "format=csv").body.decode("utf-8-sig").split() == [
        "figure,series,x,y",
        "Curve,a,0,1",
        "Curve,a,1000,2",
    ]
    assert [ask(*each).status_code for each in [("other", "curve"), (visitor.token, "words")]] == [404, 404]
    visitor.forget_data()
    assert ask(visitor.token, "curve", "format=csv").status_code == 404


@pytest.mark.parametrize("query", ["format=exe", "format=npz", "width=0", "xaxis=1,1", "xaxis=a", "yaxis=0,999"])
def test_a_bad_request_is_refused_in_words(visitor, query):
    response = ask(visitor.token, "curve", query)
    assert (response.status_code, response.body[-1:]) == (400, b".")


@pytest.mark.slow
def test_the_zoom_is_kept(visitor):
    whole, zoomed = (ask(visitor.token, "curve", query).body for query in ("", "xaxis=10,20&yaxis=0,0.1"))
    assert (b">1,000<" in whole, b">1,000<" in zoomed, b">20<" in zoomed) == (True, False, True)


def test_drawing_is_refused_where_a_run_may_not_have_the_memory(visitor, monkeypatch):
    monkeypatch.setattr(limits, "_in_force", limits.RunLimits(limits.MB, True))
    assert b"MB of memory" in ask(visitor.token, "curve", "format=png").body
