"""The settings of the two Tsetlin learners."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from engines.settings import AUTO, Config, Value, inherited, logarithmic, seed_setting, setting
from engines.text.index.config import stop_words_setting, unit_setting


def margin_setting(default: int, **details: Any) -> Any:
    """Declares T in a config: `T: int = margin_setting(256)`."""
    text = "The lead in votes at which an example has nothing more to teach. A higher T keeps more clauses learning."
    return setting(default, "Margin T", text, 1, 1_000_000, slider=logarithmic(1, 20_000, whole=True), **details)


def specificity_setting(default: float, **details: Any) -> Any:
    """Declares s in a config: `s: float = specificity_setting(1.0)`."""
    text = (
        "How slowly a rule forgets what it does not see. Each of its conditions, or literals, slips with chance 1/s. "
        "At s = 1 forgetting is certain, and conditions with NOT take over."
    )
    return setting(default, "Specificity s", text, 1, 1000, slider=logarithmic(1, 100), **details)


def weighted_setting(advanced: bool) -> Any:
    """Declares whether weights are learned: `weighted: bool = weighted_setting(advanced=True)`."""
    text = "Whether clauses learn a weight. Without, this is the classic machine: every clause votes +1 or −1."
    return setting(True, "Weighted", text, advanced=advanced)


def fuzzy_setting(most: int, **details: Any) -> Any:
    """Declares how fuzzy clauses are: `fuzzy: int = fuzzy_setting(255)`."""
    text = (
        "How many false conditions silence a rule. With fewer it still votes, but less for each. "
        "1 is the ordinary rule, which needs them all."
    )
    return setting(1, "Fuzziness", text, 1, most, **details)


def _depth_setting(default: int) -> Any:
    text = "Each automaton has 2N states, and includes its literal in the upper N."
    return setting(default, "Memory depth N", text, 1, 32_768, advanced=True)


def _budget_setting(**details: Any) -> Any:
    text = "A clause with more literals than this memorises no more. 0 means no budget."
    return setting(0, "Literal budget", text, 0, 1_000_000, advanced=True, **details)


def _validation_setting() -> Any:
    text = "The share of the training examples held out, to choose between settings without the test set."
    return setting(0.0, "Validation share", text, 0, 0.5, advanced=True)


# Those that `auto` chooses:
MACHINE_SETTINGS = (
    *("clauses", "T", "s", "epochs", "fuzzy", "literal_budget"),
    *("clause_drop", "head_start", "rivals", "average", "spacing"),
)
TEXT_SETTINGS = ("features", "ngrams", "pieces", "selection", "head_start")
TABLE_SETTINGS = ("thresholds",)
PICTURE_SETTINGS = ("patch",)
_SUITED = dict.fromkeys((*MACHINE_SETTINGS, *TEXT_SETTINGS, *TABLE_SETTINGS, *PICTURE_SETTINGS), AUTO)


@dataclass(frozen=True, kw_only=True)
class ClassifierConfig(Config):
    """Each setting's own default is its value in the `quick` preset. `auto_settings.py` fills in those of `auto`."""

    PRESET = "preset"
    PRESETS: ClassVar[Mapping[str, Mapping[str, Value]]] = {
        "auto": _SUITED,
        "quick": {},
        "accurate": _SUITED | {"average": 8},
        "paper": {"epochs": 25},
        "paper-imdb": {"clauses": 1000, "T": 10_000, "epochs": 25},
        "paper-newsgroups": {"clauses": 160, "T": 16_000, "epochs": 25, "ngrams": 1},
        "reproduce-imdb": {"clauses": 1000, "T": 10_000, "epochs": 10, "clause_drop": 0.75},
        "reproduce-newsgroups": {"clauses": 160, "T": 16_000, "epochs": 200, "ngrams": 1},
        "classic": {"clauses": 10, "T": 15, "s": 3.9, "epochs": 200, "weighted": False, "boost": False},
    }

    preset: str = setting(
        "auto",
        "Preset",
        "Fills in the other settings. 'auto' suits them to the data, and takes seconds. 'accurate' takes "
        "several times as long, and 'quick' is a small machine for text. The three 'paper' presets are settings "
        "published by Kadhim et al. (2024), and the two 'reproduce' presets add what it takes to reach their "
        "accuracies. 'classic' is the unweighted machine as published for noisy XOR.",
        choices=tuple(PRESETS),
    )
    clauses: int = setting(
        100,
        "Clauses",
        "How many rules vote on each class. Half start for it and half against. Coalesced classes share this many.",
        2,
        100_000,
        auto_or=int,
        slider=logarithmic(2, 1000, whole=True),
    )
    T: int = margin_setting(256, auto_or=int)
    s: float = specificity_setting(1.0, auto_or=float)
    epochs: int = setting(
        10,
        "Epochs",
        "How many times it reads all the examples. 0 takes as many as show a class 350,000 examples, 120 at most.",
        0,
        10_000,
        auto_or=int,
        slider=logarithmic(1, 200, whole=True),
    )
    features: int = setting(
        5000,
        "Features",
        "How many words and phrases to keep: those that differ most between the classes, by the chi² test.",
        2,
        1_000_000,
        advanced=True,
        auto_or=int,
    )
    ngrams: int = setting(
        2, "Longest phrase", "1 uses single words; 2 adds pairs; 3 adds triples.", 1, 4, advanced=True, auto_or=int
    )
    pieces: int = setting(
        0,
        "Word pieces",
        "Also uses pieces of words of this many characters, such as …gier… for 4. 0 uses none.",
        0,
        8,
        advanced=True,
        auto_or=int,
    )
    selection: str = setting(
        "chi2",
        "Feature selection",
        "'chi2' ranks features by chi²; 'common' by chi² × log(documents); and 'distinct' also marks down a phrase "
        "that adds little to its parts.",
        choices=("chi2", "common", "distinct", AUTO),
        advanced=True,
    )
    thresholds: int = setting(
        10,
        "Thresholds",
        "The most places at which a column of numbers, or a pixel's lightness, is cut. A column may have 50 times as "
        "many categories. With 1, pictures are plain black and white; with more, their edges are used too.",
        1,
        200,
        advanced=True,
        auto_or=int,
    )
    fuzzy: int = fuzzy_setting(255, advanced=True, auto_or=int)
    patch: int = setting(
        10,
        "Patch size",
        "The side of the square of pixels that a rule looks for, anywhere in a picture. This is called convolution.",
        1,
        64,
        auto_or=int,
        slider=tuple(range(1, 17)),
    )
    N: int = _depth_setting(128)
    boost: bool = setting(
        True,
        "Boost",
        "Memorising always raises a true literal; without boost, with chance 1 − 1/s.",
        advanced=True,
    )
    weighted: bool = weighted_setting(advanced=True)
    negations: bool = setting(True, "Negations", "Whether clauses may say NOT.", advanced=True)
    coalesced: bool = setting(
        False,
        "Coalesced",
        "All classes share one bank of clauses, with a weight per clause and class.",
        advanced=True,
    )
    clause_drop: float = setting(
        0.0,
        "Clause drop",
        "The share of clauses that sit out each epoch, which curbs overfitting.",
        0,
        0.95,
        advanced=True,
        auto_or=float,
    )
    head_start: int = setting(
        0,
        "Head start",
        "Each rule starts this many steps ahead with its own sample of telling words, so that the rules differ. "
        "0 starts all words alike, as a coalesced machine always does.",
        0,
        32_768,
        advanced=True,
        auto_or=int,
    )
    rivals: str = setting(
        "any",
        "Wrong class",
        "Each example also trains against one wrong class: 'any' of them, or mostly one that is 'close' to winning.",
        choices=("any", "close", AUTO),
        advanced=True,
    )
    balance: bool = setting(
        False, "Balance classes", "Shows every class equally often, which favours the rare ones.", advanced=True
    )
    literal_budget: int = _budget_setting(auto_or=int)
    average: int = setting(
        1,
        "Epochs that vote",
        "Adds up the votes of the machines of this many late epochs. 1 is the plain machine.",
        1,
        50,
        advanced=True,
        auto_or=int,
    )
    spacing: int = setting(
        1,
        "Voting every",
        "How many epochs lie between those that vote. Machines further apart make more different mistakes.",
        1,
        1000,
        advanced=True,
        auto_or=int,
    )
    validation: float = _validation_setting()
    seed: int = seed_setting()


@dataclass(frozen=True, kw_only=True)
class EmbeddingConfig(Config):
    """How any one word is learned."""

    clauses: int = setting(
        16, "Clauses", "How many rules describe the word.", 1, 10_000, slider=logarithmic(1, 200, whole=True)
    )
    T: int = margin_setting(3200)
    s: float = specificity_setting(5.0)
    rounds: int = setting(
        2000,
        "Rounds",
        "How many examples to learn from, one a round.",
        1,
        10_000_000,
        slider=logarithmic(100, 50_000, whole=True),
    )
    window: int = setting(
        25, "Window u", "How many sentences or documents are merged into one example.", 1, 1000, advanced=True
    )
    vocabulary: int = setting(
        5000,
        "Vocabulary",
        "How many of the most frequent words become features.",
        2,
        1_000_000,
        advanced=True,
    )
    N: int = _depth_setting(2048)
    literal_budget: int = _budget_setting()
    unit: str = unit_setting(advanced=True)
    keep_stop_words: bool = stop_words_setting(advanced=True)
    seed: int = seed_setting()


@dataclass(frozen=True, kw_only=True)
class AutoencoderConfig(EmbeddingConfig):
    """One word, watched as it is learned."""

    word: str = setting("horror", "Target word", "The machine learns which words come with this one.")
    validation: float = _validation_setting()


@dataclass(frozen=True, kw_only=True)
class VectorsConfig(EmbeddingConfig):
    """Many words, each learned for its vector."""

    s: float = specificity_setting(1.0)
    rounds: int = inherited(EmbeddingConfig, "rounds", 3000)
    window: int = inherited(EmbeddingConfig, "window", 12)
    vocabulary: int = inherited(EmbeddingConfig, "vocabulary", 10_000)
    words: str = setting(
        "", "Words", "Words of your own choice to map, separated by spaces. Empty takes the most frequent."
    )
    most_frequent: int = setting(200, "Most frequent", "How many words to map when none are listed.", 1, 1_000_000)
