"""The settings of an index."""

from dataclasses import dataclass

from engines.settings import Config, setting

LARGEST_VOCABULARY = 1_000_000


def unit_setting(advanced: bool = False) -> str:
    """Declares the unit in a config, for an index and a run alike."""
    text = "Words are each other's context when they share this."
    return setting("sentence", "Unit", text, choices=("sentence", "document"), advanced=advanced)


def stop_words_setting(advanced: bool = False) -> bool:
    """Likewise for stop words."""
    text = "Whether English words such as 'the' and 'of' are features."
    return setting(False, "Keep stop words", text, advanced=advanced)


@dataclass(frozen=True, kw_only=True)
class IndexConfig(Config):
    """What an index keeps. A run on it may take a smaller vocabulary, but must agree with it on the rest."""

    vocabulary: int = setting(
        40_000, "Vocabulary", "How many of the most frequent words are kept.", 2, LARGEST_VOCABULARY
    )
    unit: str = unit_setting()
    keep_stop_words: bool = stop_words_setting()
