"""Every figure comes out on paper, with all that it asks for, and can be read at one column's width."""

import ast
import csv
import io
import re
import sys
from pathlib import Path

import pytest

import statelab
from statelab.figures import panel as language
from statelab.figures.panel import axis, line, plot
from statelab.learners import LEARNERS
from statelab.paper import plots
from statelab.paper.files import figure_file
from statelab.paper.size import PaperSize
from tests.statelab.paper.gallery import RUNS, every_figure
from tests.statelab.paper.reading import on_paper

pytestmark = pytest.mark.slow

MAKERS = ("plot", "small_plots", "picture")
FOR_THE_POINTER = {"hoverinfo", "hovertemplate", "hovertext", "hoverongaps", "customdata", "legendgroup", "meta"}
# Paper has its own lettering, spacing and colour scales, and finds its own places for the names of points.
FOR_PLOTLYS_LAYOUT = {
    *("margin", "automargin", "standoff", "ticklabeloverflow", "tickfont", "textfont", "font", "tickangle"),
    *("textangle", "insidetextanchor", "uniformtext", "xgap", "ygap", "thickness", "outlinewidth", "showscale"),
    *("ax", "ay", "ayref", "xanchor", "yanchor", "arrowhead", "arrowcolor", "arrowwidth", "bgcolor", "borderpad"),
}
AS_PAPER_ALWAYS_IS = [
    *[("zeroline", False), ("exponentformat", "power"), ("minorloglabels", "none"), ("tickmode", "auto")],
    *[("pattern", "independent"), ("legend", {"traceorder": "normal"})],
]


class Watched(dict):
    """Notes which of its keys are read."""

    def __init__(self, content):
        super().__init__(content)
        self.read = set()

    def __getitem__(self, key):
        self.read.add(key)
        return super().__getitem__(key)

    def get(self, key, default=None):
        return self[key] if key in self else default  # noqa: SIM401


def watched(value):
    if isinstance(value, dict):
        return Watched({key: watched(part) for key, part in value.items()})
    return list(map(watched, value)) if isinstance(value, list) else value


def dropped(value, path):
    """What was never read, and any tag in a text but bold type and a new line. An empty trace has nothing to lose."""
    if isinstance(value, str):
        return {f"{path} has {tag}" for tag in re.findall(r"<(?!/?b>|br>)[^>]*>", value)}
    if isinstance(value, list):
        return set().union(*(dropped(item, path) for item in value))
    found = set()
    for key, part in value.items() if isinstance(value, Watched) and dict.get(value, "x") != [] else ():
        if key in FOR_THE_POINTER | FOR_PLOTLYS_LAYOUT or (key, part) in AS_PAPER_ALWAYS_IS:
            continue
        is_hover = key == "text" and "%{text}" in dict.get(value, "hovertemplate", "")
        is_paired = key == "xaxis" and part == str(dict.get(value, "yaxis")).replace("y", "x")  # x2 goes with y2
        if not (is_hover or is_paired):
            found |= dropped(part, f"{path}.{key}") if key in value.read else {f"{path}.{key}"}
    return found


def printed(panel, monkeypatch):
    """Its PDF, the advice on its size, and what it asks for in vain."""
    content = watched(plots.as_sent(panel))
    with monkeypatch.context() as patch:
        patch.setattr(plots, "as_sent", lambda _: content)
        pdf, advice = figure_file(panel, "pdf", PaperSize.of("column"))
    return pdf, advice, sorted(dropped(content.get("data"), "trace") | dropped(content.get("layout"), "layout"))


def functions_that_make_a_figure():
    for path in Path(statelab.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            calls = (each for each in ast.walk(node) if isinstance(each, ast.Call))
            if isinstance(node, ast.FunctionDef) and any(getattr(call.func, "id", "") in MAKERS for call in calls):
                yield path.stem, node.name


@pytest.fixture(scope="module")
def gallery(tmp_path_factory):
    """The figures, and the functions that made them."""
    callers = set()

    def noting(make):
        def made(*arguments, **keywords):
            code = sys._getframe(1).f_code
            callers.add((Path(code.co_filename).stem, code.co_name))
            return make(*arguments, **keywords)

        return made

    with pytest.MonkeyPatch.context() as patch:
        statelab.sweep, statelab.tune, statelab.query_machine  # noqa: B018 - so that their figures' modules are loaded
        for name, make in [(name, getattr(language, name)) for name in MAKERS]:
            for module in [module for key, module in sys.modules.items() if key.startswith("statelab.")]:
                if vars(module).get(name) is make:
                    patch.setattr(module, name, noting(make))
        return every_figure(tmp_path_factory.mktemp("gallery")), callers


def test_the_gallery_has_every_figure(gallery):
    assert {name for name, _, _ in RUNS.values()} == LEARNERS.keys()
    assert set(functions_that_make_a_figure()) - gallery[1] == set(), "add these to gallery.py"


def test_every_figure_is_whole_and_can_be_read_in_one_column(gallery, monkeypatch):
    faults = {}
    for name, panel in gallery[0].items():
        pdf, advice, in_vain = printed(panel, monkeypatch)
        page = on_paper(pdf)
        assert page.width == pytest.approx(85, abs=0.1)
        assert page.bitmaps == 0, name
        assert "".join(panel["title"].split()) in page.text, name
        assert page.smallest_letters >= 5.95 or advice, name
        if in_vain or (advice and not name.startswith("busy")):
            faults[name] = [*in_vain, advice]
    assert faults == {}


def test_every_figure_has_its_numbers(gallery):
    for name, panel in gallery[0].items():
        content, _ = figure_file(panel, "csv", PaperSize.of())
        header, *rows = csv.reader(io.StringIO(content.decode("utf-8-sig")))
        assert rows or "at the start" in name, name
        assert {len(row) for row in rows} <= {len(header)}, name


@pytest.mark.parametrize(
    ("trace", "layout", "found"),
    [
        ({}, {}, []),
        ({"opacity": 0.5}, {}, ["trace.opacity"]),
        ({"text": ["a", "b"]}, {}, ["trace.text"]),
        ({"name": "x<sup>2</sup>"}, {}, ["trace.name has </sup>", "trace.name has <sup>"]),
        ({}, {"yaxis": axis("y", zeroline=True)}, ["layout.yaxis.zeroline"]),
        ({}, {"images": []}, ["layout.images"]),
    ],
)
def test_what_paper_would_drop_is_named(trace, layout, found, monkeypatch):
    curve = line("curve", [0, 1], [2, 3], "#000000") | trace
    assert printed(plot("Title", [curve], axis("x"), axis("y"), **layout), monkeypatch)[2] == found


@pytest.mark.parametrize("trace", [{"type": "box"}, {"mode": "text"}, {"line": {"shape": "spline"}}], ids=str)
def test_an_unknown_value_is_not_passed_over(trace):
    with pytest.raises(KeyError):
        figure_file(plot("", [line("", [0, 1], [2, 3], "#000000") | trace], axis(""), axis("")), "svg", PaperSize.of())
