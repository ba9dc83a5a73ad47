from functools import partial

import streamlit as st

from statelab.data.tables import DIGITS
from statelab.figures.experiments import changes
from statelab.figures.tsetlin import pixels, scores, trends
from statelab.learners import PATTERNS
from statelab.web.ui.live import train
from statelab.web.ui.page import this_page
from statelab.web.views.data.data_picker import pick_data
from statelab.web.views.tsetlin import mistakes
from statelab.web.views.tsetlin.pattern_views import main_picture, starting_settings
from statelab.web.views.tsetlin.tsetlin_views import choose_view, literal_states, rule_browser, rule_downloads

page = this_page("Rules that can be seen: rectangles among points, pixels in digits, ranges in a table.")
with st.sidebar:
    spec = pick_data(page, PATTERNS.data)
    config = page.config(PATTERNS.config, starting_settings(spec), skip=PATTERNS.unused_settings)

if live := train(page, PATTERNS, spec, config, measures=changes.ACCURACY):
    view = choose_view(page, live.frame.classes if live.frame else (), can_find=False)
    live.panel("verdict", scores.verdict)
    main_picture(page, live, spec)

    wrong, learning, space, rules = mistakes.tabs(page, [mistakes.TAB, "Scores", "State space", "Rules"], True)
    with wrong:
        mistakes.show(page, live, PATTERNS, spec, with_confusion=True)
    with learning:
        by_class, accuracy, included = st.columns(3)
        with by_class:
            live.panel("classes", scores.per_class, 330)
        with accuracy:
            live.curves("accuracy", scores.accuracy_curves, 330)
        with included:
            live.curves("included", trends.included_curves, 330)
    with space:
        literal_states(live, view)
    with rules:
        rule_downloads(live)
        shown = rule_browser(page, live, view)
        if spec == DIGITS:
            live.panel("album", partial(pixels.clauses_of, of_class=view.of_class, shown=shown))
    with st.sidebar:
        live.panel("machine", scores.machine)
