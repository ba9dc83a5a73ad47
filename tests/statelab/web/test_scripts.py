import re

from plotly.offline import get_plotlyjs

from statelab.paths import ASSETS
from statelab.web.server import plotly_bundle, scripts


def test_both_edits_find_their_place_in_the_installed_plotly():
    script = plotly_bundle.quickened(get_plotlyjs().encode())
    assert script.count(b".reduce((kinds, load)") == 1
    assert b"this, (() => {" in script[:1100]


def test_a_release_in_which_neither_edit_finds_its_place_is_sent_as_it_is():
    shipped = b"(function (root, make) { root.Plotly = make() })(window, function () { return core.register([bar]) });"
    assert plotly_bundle.quickened(shipped) == shipped


def test_every_script_that_another_imports_is_served_and_preloaded():
    folder = ASSETS / "js"
    imported = {
        (path.parent / name).resolve().relative_to(folder.resolve()).as_posix()
        for path in folder.rglob("*.js")
        if path.parent.name != "replay"  # which carries its own
        for name in re.findall(r'(?:from |import |import\()"(\.[^"]+)"', path.read_text(encoding="utf-8"))
    }
    preloaded = re.findall(r"<lab/\d+/([^>]+)>; rel=modulepreload", scripts.preloads())
    assert sorted(preloaded) == sorted(imported | {"main.js"})
