"""Tuning the learner of sequences. A run's score is the typical chance that it gave a held-out event, 2^−bits."""

from engines.errors import InputError
from engines.sequences.config import MOST_STATES, SequenceConfig
from engines.sequences.data import Sequences
from engines.stream import Progress, Stream
from statelab.learners.tuning.usual import TrialScore, Tuning


class SequenceTuning(Tuning[Sequences, SequenceConfig]):
    sweep_axes = {"states": "2, 4, 8, 12", "steps": "30, 150"}
    searched = ("states", "steps")
    search_ranges = {"states": (2, 48), "steps": (30, 400)}
    never_searched = ("false_alarms",)  # it changes no prediction

    def search_start(self, data: Sequences, config: SequenceConfig) -> SequenceConfig:
        """On auto, a search starts with enough states to remember the last event."""
        return config.filled(states=min(len(data.symbols) + 1, MOST_STATES))

    def trial(self, data: Sequences, config: SequenceConfig, threads: int) -> Stream[TrialScore]:
        """There is no checkpoint, since a machine that is still to be merged says little about the result."""
        for item in self.learner.train(data, config, threads=threads):
            if isinstance(item, Progress) or not item.done:
                yield Progress("Training")
            elif not item.held_out:
                raise InputError(
                    "A search chooses on held-out sequences, and these are too few to spare any. Give more."
                )
            else:
                yield TrialScore(item.summary()["validation_accuracy"], True, 1 / item.model.states)
