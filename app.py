"""Statelab's entry point: `streamlit run app.py`, or the `statelab` command."""

import streamlit as st

from statelab.web import shell
from statelab.web.server import routes


def main() -> None:
    shell.show()


app = st.App(main, routes=routes.routes(), middleware=routes.middleware(), lifespan=routes.lifespan)
