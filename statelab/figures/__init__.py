"""Pure functions from snapshots to panels: Plotly figures, Graphviz diagrams and escaped HTML."""
