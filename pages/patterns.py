from functools import partial

import streamlit as st

from statelab.data.tables import DIGITS
from statelab.figures.experiments import changes
from statelab.figures.tsetlin import pixels, scores
from statelab.learners import PATTERNS
from statelab.web.ui.live import train
from statelab.web.ui.page import this_page
from statelab.web.views.data.data_picker import pick_data
from statelab.web.views.tsetlin import mistakes, tsetlin_views
from statelab.web.views.tsetlin.pattern_views import main_picture, starting_settings

page = this_page("Rules that can be seen: rectangles among points, pixels in digits, ranges in a table.")
with st.sidebar:
    spec = pick_data(page, PATTERNS.data)
    config = page.config(
        PATTERNS.config, starting_settings(spec), skip=PATTERNS.unused_settings, main=("clauses", "T", "s", "epochs")
    )

if live := train(page, PATTERNS, spec, config, measures=changes.ACCURACY):
    view = tsetlin_views.choose_view(page, live.frame.classes if live.frame else (), can_find=False)
    live.panel("verdict", scores.verdict)
    main_picture(page, live, spec)

    wrong, learning, space, rules = mistakes.tabs(page, [mistakes.TAB, "Scores", "State space", "Rules"], True)
    with wrong:
        mistakes.show(page, live, PATTERNS, spec, with_confusion=True)
    with learning:
        live.row([1, 1, 1], 330, classes=scores.per_class, **tsetlin_views.learning_curves(live))
    with space:
        tsetlin_views.literal_states(live, view)
    with rules:
        tsetlin_views.rule_downloads(live)
        shown = tsetlin_views.rule_browser(page, live, view)
        if spec == DIGITS:
            live.panel("album", partial(pixels.clauses_of, of_class=view.of_class, shown=shown))
    with st.sidebar:
        live.panel("machine", scores.machine)
