"""The learners and their data. Nothing here imports Streamlit, Plotly or `statelab`."""
