from statelab.web.server import plotly_bundle


def test_both_edits_find_their_place_in_the_installed_plotly():
    script = plotly_bundle.script()
    assert script.count(b".reduce((kinds, load)") == 1
    assert b"this, (() => {" in script[:1100]
