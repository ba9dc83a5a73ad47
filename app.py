"""Statelab's entry point: `streamlit run app.py`, or the `statelab` command."""

import streamlit as st

from statelab.web import server, shell


def main() -> None:
    shell.show()


app = st.App(main, routes=server.routes(), middleware=server.MIDDLEWARE, lifespan=server.lifespan)
