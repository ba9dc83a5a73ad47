"""The parts that every page is built from: settings as widgets, live panels, uploads. Start with `page.py`."""
