"""Between the engines and the pages: runs, figures, widgets, sweeps and the command line."""
