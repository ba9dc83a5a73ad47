from functools import partial

import streamlit as st

from statelab.data.tables import DIGITS
from statelab.figures.experiments import changes
from statelab.figures.tsetlin import pixels
from statelab.figures.tsetlin.verdict import verdict
from statelab.learners import PATTERNS
from statelab.web.ui.live import train
from statelab.web.ui.page import this_page
from statelab.web.views.data.data_picker import pick_data
from statelab.web.views.new_data.tab import NEW_DATA, use_on_new_data
from statelab.web.views.tsetlin import mistakes, tsetlin_views
from statelab.web.views.tsetlin.pattern_views import main_picture, starting_settings

page = this_page("A Tsetlin Machine learns rules about a table's rows, and the rules vote on each row's class.")
with st.sidebar:
    spec = pick_data(page, PATTERNS.data)
    config = page.config(
        PATTERNS.config, starting_settings(spec), skip=PATTERNS.unused_settings, main=("clauses", "T", "s", "epochs")
    )

if live := train(page, PATTERNS, spec, config, measures=changes.ACCURACY):
    view = tsetlin_views.choose_view(page, live.frame.classes if live.frame else (), can_find=False)
    mistakes.keep_choices(page)
    live.panel("verdict", verdict)
    main_picture(page, live, spec)

    wrong, using, rules, scoring, memory = mistakes.tabs(page, [mistakes.TAB, NEW_DATA, "Rules", "Scores", "Memory"])
    with wrong:
        mistakes.show(page, live, PATTERNS, spec)
    with using:
        use_on_new_data(page, live)
    with rules:
        shown = tsetlin_views.class_rules(page, live, view)
        if spec == DIGITS:
            live.panel("album", partial(pixels.clauses_of, of_class=view.of_class, shown=shown))
    with scoring:
        tsetlin_views.all_scores(live)
    with memory:
        live.panel("space", live.ghosted(view.space), 340)
        tsetlin_views.memory(live, view)
