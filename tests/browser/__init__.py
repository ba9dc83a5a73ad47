"""A package, so that Chromium closes after these tests: while it is open, Playwright holds the event loop."""
