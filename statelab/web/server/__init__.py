"""What Statelab adds to Streamlit's server: routes, scripts and the live connection."""
