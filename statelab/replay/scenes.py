"""What each learner's replay shows: its page's first screen, with or without examples from the data.

Whatever a panel gives away of the data is listed beside it, so that its author can be told.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from engines.fsm.analysis.verdict import judge
from engines.fsm.model.machine import Machine
from engines.fsm.model.traces import Trace, Traces
from engines.fsm.snapshot import FsmSnapshot
from engines.picture_tapes.tapes import PictureTapes
from engines.pictures.album import Album
from engines.stream import Snapshot
from engines.tables.measurements import Measurements
from engines.text.corpus import Corpus
from statelab.data.spec import DataSpec
from statelab.data.tables import DIGITS, Points
from statelab.figures import picture_tapes
from statelab.figures.fsm import machines, merge_steps, tapes, verdicts
from statelab.figures.fsm.diagrams.diagram import LOW, WIDE
from statelab.figures.panel import Panel, explained, table, tag, text_panel
from statelab.figures.pictures import patches
from statelab.figures.regression import errors
from statelab.figures.regression.fit import MOST_POINTS
from statelab.figures.tsetlin import clauses, pixels, plane, scores, state_space, words
from statelab.figures.tsetlin.verdict import verdict
from statelab.learners import (
    AUTOENCODER,
    CLASSIFIER,
    CONVOLUTION,
    FSM,
    PATTERNS,
    PICTURES,
    REGRESSOR,
    SEQUENCE_LEARNER,
    first_screens,
    regression_screens,
)
from statelab.learners.learner import SomeLearner
from statelab.replay.recording import Part, Rows, Stack, across
from statelab.replay.sequence_scene import of_sequences

if TYPE_CHECKING:
    from engines.tsetlin.classifier.table_classifier import TableClassifierSnapshot
    from engines.tsetlin.classifier.text_classifier import TextClassifierSnapshot
    from engines.tsetlin.convolution.picture_classifier import PictureClassifierSnapshot
    from engines.tsetlin.regression.snapshot import RegressorSnapshot
    from engines.tsetlin.snapshot import AutoencoderSnapshot

_MADE_UP_LENGTH = 12
_MADE_UP = "It reads a made-up input here. A timestep is one symbol read, and a larger dot is likelier."


class Scene(NamedTuple):
    """Making one draws nothing."""

    rows: Rows
    learned: str  # what it holds of the data in any case; completes "It holds ..."
    examples: Sequence[str] = ()  # what it holds word for word
    caveat: str = ""  # how an example may show through what was learned


def scene_of(learner: SomeLearner, last: Snapshot, spec: DataSpec[Any] | None, with_examples: bool) -> Scene:
    """`spec` is None where the data is not there. A learner with no scene of its own shows its portraits."""
    if learner in _OWN:
        return _OWN[learner](last, spec, with_examples and spec is not None)

    def measures(now: Snapshot) -> Panel:
        rows = [(title, now.summary()[name]) for name, title in learner.measures.items()]
        return text_panel(table(("Measure", "Value"), rows))

    def portrait(at: int, now: Snapshot) -> Panel:
        return learner.portraits(now)[at]

    portraits = [Part(f"portrait-{at}", partial(portrait, at), 320) for at in range(len(learner.portraits(last)))]
    rows = [across(Part("measures", measures)), [Stack([part]) for part in portraits]]
    return Scene(rows, "the run's scores, and whatever its figures name")


def _tour(machine: Machine) -> Trace:
    """An input that comes from the machine alone. At each state, it follows the arrow that it has taken least."""
    state, given, taken = machine.start, [], Counter[object]()
    for _ in range(_MADE_UP_LENGTH):
        if arrows := [edge for edge in machine.leaving[state] if edge.input in machine.inputs]:
            arrow = min(arrows, key=taken.__getitem__)
            taken[arrow] += 1
            given.append(arrow.input)
            state = arrow.target
    return Trace(tuple(given), ())


def _machine_verdict(spec: DataSpec[Traces] | None, now: FsmSnapshot) -> Panel:
    """Without its suspects, which quote the data, and its question, which nobody could answer here."""
    if not (spec and now.done):
        return verdicts.so_far(now, has_data=spec is not None)
    found = judge(now, spec.load(), spec.target)
    return verdicts.marked(found.headline.mark, tag("strong", found.headline.words), " ", found.reasons)


def _kept_states(now: FsmSnapshot) -> Panel:
    """State merging without its tree, whose branches are the examples."""
    if now.done:
        return merge_steps.progress(now)
    return explained(machines.hard(now.machine, title="The states kept so far"), machines.how_to_read(now.machine))


def _of_machine(last: FsmSnapshot, spec: DataSpec[Traces] | None, with_examples: bool) -> Scene:
    traces = spec.load() if spec else None
    if traces and with_examples:
        index = first_screens.first_trace(traces)
        trace, examples = traces.pairs[index], ["one trace, with its id or place"]
        tape = [Part("tape", partial(tapes.followed, traces=traces, index=index))]
    else:
        trace, examples, tape = _tour(last.machine), [], []

    def timeline(now: FsmSnapshot) -> Panel:
        figure = machines.timeline(now, trace, {}, beside_tape=bool(tape))
        return figure if tape else explained(figure, _MADE_UP)

    room = first_screens.machine_room(traces, last.machine) if traces else WIDE
    machine = partial(machines.leading, trace=trace, names={}, room=room)
    if last.config.recipe == "merging" and tape:
        tree, evidence = Part("merging", merge_steps.progress, 330), Part("evidence", merge_steps.evidence, 330)
        figures = [[Stack(tape)], [Stack([tree], 3), Stack([evidence], 2)]]
        examples.append("the beginnings of other traces, some in full, as a tree")
    elif last.config.recipe == "merging":
        figures = [across(Part("merging", _kept_states, 442))]
    elif not traces:
        figures = [across(Part("machine", machine, 370))]
    elif room == WIDE:
        figures = [[Stack([*tape, Part("machine", machine, 370), Part("timeline", timeline, 370)])]]
    elif room == LOW:
        beside = [Stack([Part("timeline", timeline, 315)]), Stack([Part("machine", machine, 315)])]
        figures = [*map(across, tape), beside]
    else:
        left = Stack([*tape, Part("timeline", timeline, 325 if tape else 442)])
        figures = [[left, Stack([Part("machine", machine, 442)])]]
    return Scene(
        [across(Part("verdict", partial(_machine_verdict, spec))), *figures],
        "the symbols and labels, the machine with how often each arrow is taken, and the scores",
        examples,
        "A machine that has only memorised a few traces spells them out in its arrows.",
    )


def _of_pictures(last: Snapshot, spec: DataSpec[PictureTapes] | None, with_examples: bool) -> Scene:
    rows = [across(Part("outcome", picture_tapes.verdict))]
    if spec:
        sorting = Part("sorting", partial(picture_tapes.sorting, spec.load()), 330)
        machine = Part("reader", partial(picture_tapes.machine, spec.load()), 330)
        tape = Part("picture-tape", partial(picture_tapes.tape, spec.load(), 0))
        rows += [[Stack([sorting]), Stack([machine])], across(tape)]
    return Scene(rows, "the machine, some of the built-in digits, and the scores")


def _of_text(last: "TextClassifierSnapshot", spec: DataSpec[Corpus] | None, with_examples: bool) -> Scene:
    document = first_screens.document_of(spec if with_examples else None)
    example = Part("explanation", lambda now: document(now).in_brief(now), 420)
    space = Part("space", lambda now: state_space.state_space(now, 0, state_space.heaviest_clause(now)), 295)
    learning = [Part("accuracy", scores.accuracy_in_brief, 175), space]
    return Scene(
        [
            across(Part("verdict", partial(verdict, example=CLASSIFIER.example))),
            [Stack([example], 2), Stack(learning, 3)],
        ],
        "the class names, many of the words and short phrases, some rules, and the scores",
        ["one document, with its label"] if with_examples else [],
        "A document of just a few words may be among the phrases.",
    )


def _of_table(last: "TableClassifierSnapshot", spec: DataSpec[Measurements] | None, with_examples: bool) -> Scene:
    learned = "the class names, the column names, the thresholds and categories in its rules, and the scores"
    if spec and with_examples:
        beside, examples = (
            Part("explanation", partial(first_screens.explained_row, spec, 0)),
            ["one row, with its label"],
        )
    else:
        beside, examples = Part("accuracy", scores.accuracy_in_brief, 230), []

    def regions(spec: DataSpec[Measurements], now: "TableClassifierSnapshot") -> Panel:
        place = first_screens.unseen_row(spec, 0, now)[0] if with_examples else None
        frame = plane.UNIT_SQUARE if isinstance(spec, Points) else None
        return plane.regions(now, spec.load(), frame, place, with_points=with_examples)

    if spec is None:
        figures = [Stack([Part("leading", clauses.heaviest_of_each_class, 480)], 3), Stack([beside], 2)]
    elif spec == DIGITS:
        figures = [Stack([Part("pictures", pixels.heaviest_clauses, 480)], 3), Stack([beside], 2)]
    elif plane.can_draw(spec.load()):
        rules = Part("clauses", plane.clause_list)
        figures = [Stack([Part("plane", partial(regions, spec), 480)]), Stack([beside, rules])]
        learned = f"the range of each column, {learned}"
        if with_examples:
            examples.append(f"up to {plane.MOST_POINTS:,} more rows as points")
    else:
        leading = Part("leading", partial(first_screens.leading_rules, spec), 480)
        figures = [Stack([leading], 3), Stack([beside], 2)]
    return Scene([across(Part("verdict", verdict)), figures], learned, examples)


def _of_regressor(last: "RegressorSnapshot", spec: DataSpec[Measurements] | None, with_examples: bool) -> Scene:
    picture = Part("fit", partial(regression_screens.picture, spec if with_examples else None, 0), 480)
    beside, examples = [Part("leading", partial(regression_screens.leading_rules, spec))], []
    if spec and with_examples:
        beside.append(Part("explanation", partial(regression_screens.example_in_brief, spec, 0)))
        examples = ["one row, with its target", f"up to {MOST_POINTS:,} more rows as points"]
    learned = "the column names, the thresholds, categories and amounts in its rules, and the scores"
    return Scene([across(Part("verdict", errors.verdict)), [Stack([picture]), Stack(beside)]], learned, examples)


def _of_patches(last: "PictureClassifierSnapshot", spec: DataSpec[Album] | None, with_examples: bool) -> Scene:
    if spec and with_examples:
        example = first_screens.unseen_picture(spec, 0)
        leading = Part("patches", lambda now: example(now).leading_patches(now), 480)
        beside = Part("explanation", lambda now: example(now).in_brief(now))
    else:
        leading, beside = Part("patches", patches.leading_patches, 480), Part("accuracy", scores.accuracy_in_brief, 230)
    return Scene(
        [
            across(Part("verdict", partial(verdict, example=CONVOLUTION.example))),
            [Stack([leading], 6), Stack([beside], 5)],
        ],
        "the class names, the patches that its strongest rules look for, and the scores",
        ["one picture, with its label"] if with_examples else [],
    )


def _of_word(last: "AutoencoderSnapshot", spec: DataSpec[Corpus] | None, with_examples: bool) -> Scene:
    count = first_screens.yardstick(spec, last.config) if spec else lambda _: (None, "")

    def result(now: "AutoencoderSnapshot") -> Panel:
        company, sentence = count(now.terms[now.target])
        return words.result(now, company, sentence if with_examples else "")

    space = Part("space", lambda now: first_screens.word_space(now, state_space.heaviest_clause(now)), 445)
    clause = Part("clause", lambda now: words.clause_in_words(now, state_space.heaviest_clause(now)), 175)
    return Scene(
        [across(Part("result", result)), [Stack([space], 7), Stack([clause, Part("context", words.context, 260)], 3)]],
        "many of the single words, a rule about them, and the scores",
        ["one sentence"] if with_examples else [],
    )


_OWN: dict[SomeLearner, Callable[[Any, Any, bool], Scene]] = {
    FSM: _of_machine,
    SEQUENCE_LEARNER: lambda *given: Scene(*of_sequences(*given)),
    CLASSIFIER: _of_text,
    PATTERNS: _of_table,
    REGRESSOR: _of_regressor,
    CONVOLUTION: _of_patches,
    AUTOENCODER: _of_word,
    PICTURES: _of_pictures,
}
