"""Traces from lines, tables and event logs. `../trace_files.py` picks among them; start with `trace_lines.py`."""
