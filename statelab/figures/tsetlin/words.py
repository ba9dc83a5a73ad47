"""What an autoencoder has learned about its word, and whether that is so."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from engines.text.words import word_spans
from engines.tsetlin.reading import strongest_first
from engines.wording import counted, shortened
from statelab.figures.labels import LONGEST_NAME
from statelab.figures.panel import Html, Panel, axis, bars_across, explained, on_canvas, plot, tag, text_panel
from statelab.figures.tsetlin.clauses import most_telling, rule_cell
from statelab.figures.tsetlin.state_space import chosen_clauses

if TYPE_CHECKING:
    from engines.tsetlin.embedding.company import Company
    from engines.tsetlin.snapshot import AutoencoderSnapshot

_GUESSES = 10
_LISTED = 5
_LITERALS = 3  # of each kind


def word_bars(title: str, words: list[tuple[str, float]], measure: str) -> Panel:
    bars = bars_across([strength for _, strength in words], hoverinfo="x")
    return plot(title, [bars], axis(measure), axis("", [word for word, _ in words], range=[len(words) - 0.4, -0.6]))


def context(snapshot: "AutoencoderSnapshot") -> Panel:
    word = shortened(snapshot.terms[snapshot.target], LONGEST_NAME)
    bars = word_bars(f"Best guesses for “{word}”", snapshot.context(_GUESSES), "")
    return explained(on_canvas(bars), "The words that it expects nearby. The longer a bar, the more its clauses agree.")


def _guesses(snapshot: "AutoencoderSnapshot") -> list[str]:
    return [word for word, _ in snapshot.context(_GUESSES)]


def example(sentence: str, word: str, guesses: Collection[str]) -> Html:
    """A sentence, with the word in bold and a machine's guesses marked."""
    if not sentence:
        return Html()
    parts: list[object] = []
    done = 0
    for span in word_spans(sentence):
        if span.start >= done and (span.word == word or span.word in guesses):  # in some scripts, words overlap
            name = "strong" if span.word == word else "span.lab-original"
            parts += [sentence[done : span.start], tag(name, sentence[span.start : span.end])]
            done = span.end
    return tag(
        "p.lab-word-example", tag("span.lab-small", "From the text: "), tag("q", parts, sentence[done:], dir="auto")
    )


def outcome(headline: str, details: str, level: str = "info") -> Html:
    """Whether it worked, and then the rest."""
    return tag(f"p.lab-notice.lab-outcome.lab-{level}", tag("strong", headline), " ", details)


def listed(words: Sequence[str]) -> str:
    """`listed(["a", "b", "c"])` is "a, b and c"."""
    *others, final = words[:_LISTED]
    return f"{', '.join(others)} and {final}" if others else final


def _tally(company: "Company", guesses: Sequence[str]) -> str:
    """How many of a machine's guesses a count of the text confirms."""
    if not company.checked:
        held_by = counted(company.units, company.unit)
        return f"In the {held_by} with “{company.word}”, no other word is commoner than luck explains."
    checked, right = counted(len(guesses[: company.checked]), "word"), len(company.confirmed(guesses))
    at_best = f" (out of a possible {company.findable})" if company.findable < company.checked else ""
    return (
        f"Checked by counting: of the {checked} that it most expects beside “{company.word}”, "
        f"{right} turned up there more often than luck explains{at_best}."
    )


def judged(company: "Company", guesses: Sequence[str], is_done: bool, learned: str) -> Html:
    """Whether a machine has found a word's company, what it has `learned`, and the evidence."""
    right, details = len(company.confirmed(guesses)), f"{learned} {_tally(company, guesses)}".strip()
    if not is_done:
        return outcome("Still learning.", details)
    if not company.checked:
        return outcome("Nothing to find.", f"{_tally(company, guesses)} Try another word, or more text.", "unfit")
    if right > company.findable / 2:
        return outcome("It worked.", details, "right")
    advice = "Try more rounds, or a commoner word."
    return outcome("It partly worked." if right else "It did not work.", f"{details} {advice}", "unfit")


def _verdict(snapshot: "AutoencoderSnapshot", company: "Company | None", guesses: list[str]) -> Html:
    word, accuracy = snapshot.terms[snapshot.target], snapshot.summary()["validation_accuracy"]
    if not snapshot.step:
        return outcome("Ready to learn.", f"It has no idea yet which words come with “{word}”.")
    if company and snapshot.done and (confirmed := company.confirmed(guesses)):
        learned = f"It found that “{word}” comes with {listed(confirmed)}."
    else:
        learned = f"It guesses that “{word}” comes with {listed(guesses)}." if guesses else "It has no guess."
    if accuracy is not None:
        learned += f" On text that it never saw, it is right {accuracy:.0%} of the time, where a coin gets 50%."
    if not company:
        return outcome("Not checked, since its text is not here.", learned)
    return judged(company, guesses, snapshot.done, learned)


def result(snapshot: "AutoencoderSnapshot", company: "Company | None" = None, sentence: str = "") -> Panel:
    """A sentence with the word, and whether the machine has found the word's company. Both need the corpus."""
    guesses = _guesses(snapshot)
    shown = example(sentence, snapshot.terms[snapshot.target], guesses)
    return text_panel(shown, _verdict(snapshot, company, guesses))


def clause_in_words(snapshot: "AutoencoderSnapshot", clause: int) -> Panel:
    """Its highest literals come first: they are those that the state space names."""
    states, (clause,) = chosen_clauses(snapshot, 0, clause)
    weight, word = int(snapshot.states_and_weights()[1][clause]), snapshot.terms[snapshot.target]
    rule = most_telling(snapshot, *strongest_first(states[clause], snapshot.config.N), _LITERALS)
    heading = tag("div.lab-head", tag("span.lab-title", f"Clause {clause + 1}, in words"))
    if not (rule.required or rule.forbidden):
        return text_panel(heading, tag("p", "It remembers nothing at the moment, so it does not vote."))
    side, text = "for" if weight >= 0 else "against", counted(snapshot.config.window, snapshot.config.unit)
    votes = f"It gives {counted(abs(weight), 'vote')} {side} “{word}” when a batch of {text} holds:"
    reading = tag("div.lab-clause", tag("p", votes), tag("table", tag("tr", rule_cell(rule))))
    negation = tag("p.lab-what-to-see", "A negation, with NOT, rules a word out.") if rule.forbidden else None
    return text_panel(heading, reading, negation)
