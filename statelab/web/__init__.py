"""The dashboard around the pages: visitors, settings, data pickers and the live connection."""
