"""The learners and their data, with no Streamlit, Plotly or `statelab`. Start with `stream.py`, which all share."""
