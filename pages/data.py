import streamlit as st

from statelab.web.ui.page import this_page
from statelab.web.views.data.set_list import add_files, also_kept, choose_data_set
from statelab.web.views.data.set_views import show_data_set

page = this_page("Upload once, see how it was read, and use it on any page that fits.")
with st.sidebar:
    add_files(page)
    data_set = choose_data_set(page)

if data_set:
    show_data_set(page, data_set)
elif page.visitor.shelf.offered():
    st.markdown(
        "**This server offers data sets to everybody.** Click one in the sidebar to see what it holds. "
        "Or drop your own files on *Add files*, and only this tab will see them."
    )
else:
    st.markdown(
        "**No data sets yet.** Drop files on *Add files* in the sidebar: documents, traces of inputs and outputs, "
        "or a machine. Statelab finds out what they are, and shows you before anything trains."
    )
with st.sidebar:
    also_kept(page)
