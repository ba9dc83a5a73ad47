"""Running streams in the background: play, pause, step and rewind, on a pool that visitors share."""
