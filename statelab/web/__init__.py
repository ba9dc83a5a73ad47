"""The dashboard around the pages. Imports point one way: `shell`, `views`, `ui`, `server`, `state`."""
