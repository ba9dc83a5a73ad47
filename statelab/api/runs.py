"""A run as Python's users hold it."""

import os
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

import numpy as np

from engines.errors import InputError
from engines.tables.measurements import Measurements
from engines.tsetlin.classifier.explain import Explainer
from engines.wording import quoted, shortened
from statelab.api.drawing import DrawnMachine, Figure, as_figures, drawn
from statelab.api.figures import HasFigures
from statelab.api.inputs import Given, new_data, upload_of
from statelab.applying.answering import Answering, MachineModel
from statelab.applying.classifiers import RegressorModel, TableModel
from statelab.applying.models import model_of
from statelab.applying.testing import HeldOutFile
from statelab.data.spec import Data, DataSpec
from statelab.figures.panel import Html, Panel, table, tag
from statelab.figures.tsetlin import literal_states, state_space, trends
from statelab.learners import classifying, tsetlin
from statelab.learners.findings import Findings, findings_of
from statelab.learners.learner import Result, S
from statelab.replay.of_run import RunReplay
from statelab.results import check_examples, output_for, write_run
from statelab.rule_files import WithRules, rule_records, write_rules

if TYPE_CHECKING:
    from engines.answers import LazyAnswers
    from engines.fsm.snapshot import FsmSnapshot
    from engines.tsetlin.classifier.table_classifier import TableClassifierSnapshot
    from engines.tsetlin.classifier.text_classifier import TextClassifierSnapshot
    from engines.tsetlin.regression.snapshot import RegressorSnapshot
    from engines.tsetlin.snapshot import AutoencoderSnapshot

R = TypeVar("R", bound=WithRules)


class Run(HasFigures, Generic[S]):
    """What a learner found. `snapshot` is its last state, with `snapshot.config` for its settings."""

    def __init__(self, result: Result[S], spec: DataSpec[Data], history: Sequence[S], rest: Iterable[S] = ()) -> None:
        self.result = result
        self.snapshot = result.snapshot
        self._spec = spec  # unlike the result's, it still has its files
        self._history = history
        self._rest = rest  # of its stream: the result again, with baselines that are slow to fit

    def _compare(self) -> None:
        """Fit the baselines that the result did not wait for."""
        for snapshot in self._rest:
            self.snapshot, self.result = snapshot, replace(self.result, snapshot=snapshot)
            self._history = [*self._history[:-1], snapshot]
        self._rest = ()

    @property
    def command(self) -> str:
        """The shell command that repeats the run."""
        return self.result.command

    def summary(self) -> dict[str, float | None]:
        """The few numbers by which runs are compared."""
        return self.snapshot.summary()

    def findings(self) -> dict[str, object]:
        """What the learner's command prints with --json. It needs the data, so a loaded run of files has none.

        On a large corpus the first call fits the SVM that the machine is compared with, and `save` then keeps it.
        """
        self._compare()
        return self._findings().fields

    def _findings(self) -> Findings:
        return findings_of(self.result.learner, self.snapshot, self._spec)

    def figures(self) -> dict[str, Figure]:
        """The dashboard's figures by name, each a Plotly figure or a Graphviz source."""
        return as_figures(self._learners_panels())

    def _panels(self) -> dict[str, Panel]:
        return self._learners_panels()

    def _learners_panels(self) -> dict[str, Panel]:
        self._compare()
        data = None
        if not self._spec.SLOW:
            with suppress(InputError):  # a loaded run knows its files only by name
                data = self._spec.load()
        return self.result.learner.figures(self.snapshot, data)

    def save(self, path: str | os.PathLike[str], with_examples: bool = False) -> None:
        """Write to `path` a `.statelab` file for `load` and the dashboard, or an export such as `machine.dot`.

        A name that ends in `.html` gives a replay, which shows examples from your files only `with_examples`.
        Like the commands' --out, it replaces only a file of the same kind.
        """
        output = output_for(self.result.learner, Path(path), self._spec.paths)
        check_examples(with_examples, output)
        warn = partial(warnings.warn, stacklevel=3)  # the user's line
        write_run(RunReplay(self.result, self._spec, self._history, with_examples), output, warn)

    def _heading(self) -> str:
        return f"{self.result.learner.title} on {self._spec.label}: {self.snapshot.caption}"

    def __repr__(self) -> str:
        return f"<{self._heading()}>"

    def _repr_html_(self) -> str:
        learner, summary = self.result.learner, self.summary()
        rows = [(title, summary[name]) for name, title in learner.measures.items() if summary.get(name) is not None]
        diagrams = [Html(panel["svg"]) for panel in learner.portraits(self.snapshot) if panel["kind"] == "svg"]
        on_paper = [tag("div", svg, style="background:white; width:fit-content") for svg in diagrams]
        how = self._spec.how_read()
        heading = tag("p", tag("strong", self._heading()), f" {how.account}" if how else "")
        return tag("div", heading, table(("Measure", "Value"), rows), on_paper)

    def _ipython_display_(self) -> None:
        """Plots follow the table as outputs of their own, since each kind of notebook draws those in its own way."""
        from IPython.display import display

        display({"text/html": self._repr_html_(), "text/plain": repr(self)}, raw=True)
        portraits = self.result.learner.portraits(self.snapshot)
        for plot in as_figures({panel["title"]: panel for panel in portraits if panel["kind"] == "plot"}).values():
            display(plot._repr_mimebundle_(), raw=True)


class MachineRun(Run["FsmSnapshot"]):
    """What `learn_machine` found.

    >>> run = statelab.learn_machine({"0101101110010111": "0001001010000101"})
    >>> run.machine.states, run.summary()["errors"], run.findings()["states"]
    (('A', 'B'), 0, 2)
    >>> figure, command = run.figures()["loss"], run.command
    >>> run.predict(["11", "2"]), run.explain("11")["steps"][1]
    ([['0', '1'], None], {'from': 'B', 'input': '1', 'output': '1', 'to': 'A'})
    >>> run.save_figure("machine", "machine.pdf", width="8.5cm")
    >>> run.save("second-one.statelab")
    """

    snapshot: "FsmSnapshot"
    held_out: HeldOutFile | None = None  # the file that `test` named

    @property
    def machine(self) -> DrawnMachine:
        """The best machine. `machine.answer("1111")` gives its outputs, and a notebook draws it."""
        return drawn(self.snapshot.machine)

    def _findings(self) -> Findings:
        found = super()._findings()
        return self.held_out.added_to(found, self.snapshot) if self.held_out else found

    def _read(self, examples: Given) -> Answering:
        model = model_of(self.result)
        assert isinstance(model, MachineModel)
        return model.read(new_data(examples, model), {})

    def predict(self, examples: Given) -> list[object]:
        """For each of the `examples`, a list of outputs or a label; or None where the machine has no answer.

        They are a list of inputs, a data frame or a file. `statelab.predict` also gives the rows back, and a score.
        """
        job = self._read(examples)
        return [output for piece in job.pieces() for output in job.answer(piece).fields()["outputs"]]

    def explain(self, examples: Given) -> Any:
        """For each of the `examples`: its "input", the "steps" taken, the "output", and any "problem".

        They are as for `predict`, except that one string is one input, and gives one explanation.
        """
        if isinstance(examples, str):
            return self.explain([examples])[0]
        job = self._read(examples)
        return list(map(job.record, job.inputs))


class TsetlinRun(Run[tsetlin.S]):
    def _class_number(self, of_class: int | str) -> int:
        classes = getattr(self.snapshot, "classes", ())
        if isinstance(of_class, str) and of_class in classes:
            return classes.index(of_class)
        if isinstance(of_class, Integral) and 0 <= of_class < max(len(classes), 1):
            return int(of_class)
        choices = f"Choose from: {quoted(classes)}." if classes else "This run has no classes, so leave it out."
        raise InputError(f"There is no class {of_class!r}. {choices}")

    def literal_figures(self, find: str = "", clause: int | None = None, of_class: int | str = 0) -> dict[str, Figure]:
        """A closer look at some automata: their `state_space`, their `histogram`, and the `automata` over time.

        `find` has the words to mark and to trace, separated by commas. `clause` picks one clause in place of the
        mean of the positive ones; clauses count from 1, as in `rules()`. `of_class` is the name of a classifier's
        class, or its index in `classes`.
        """
        return as_figures(self._literal_panels(find, clause, of_class))

    def _panels(self, **choices: Any) -> dict[str, Panel]:
        """The figures that `save_figure` writes: those of `figures`, and of `literal_figures` with its `choices`."""
        usual, closer = self._learners_panels(), self._literal_panels(**choices)
        return usual | {name: panel for name, panel in closer.items() if choices or name not in usual}

    def literal_states(self) -> dict[str, np.ndarray]:
        """The `states` by bank, clause, half and feature, with the names of the `features`, `halves` and `classes`."""
        return literal_states.arrays(self.snapshot)

    def _literal_panels(self, find: str = "", clause: int | None = None, of_class: int | str = 0) -> dict[str, Panel]:
        clauses = self.snapshot.config.clauses
        if clause is not None and not (isinstance(clause, Integral) and 1 <= clause <= clauses):
            raise InputError(f"There is no clause {clause!r}. Clauses count from 1 to {clauses:,}.")
        class_number, place = self._class_number(of_class), None if clause is None else int(clause) - 1
        return {
            "state_space": state_space.state_space(self.snapshot, class_number, place, find),
            "histogram": state_space.histograms(self.snapshot, class_number, place),
            "automata": trends.automata_traces(self._history, find, class_number, place),
        }


class RunWithRules(TsetlinRun[R]):
    def rules(self, last_epoch: bool = False) -> list[dict[str, object]]:
        """Every clause that votes, in full; or with `last_epoch`, only the final machine's."""
        return rule_records(self.snapshot, last_epoch)

    def save_rules(self, path: str | os.PathLike[str], last_epoch: bool = False) -> None:
        """Write `rules(last_epoch)` to a `path` that ends in .csv or .json."""
        write_rules(self.snapshot, Path(path), self._spec.paths, last_epoch)


class ClassifyingRun(RunWithRules[classifying.S], ABC):
    """What `train_classifier` found, from text or from a table."""

    _ONE_EXAMPLE: ClassVar[type]

    @abstractmethod
    def _features(self, examples: Any) -> "LazyAnswers": ...

    def _explainer(self, example: Any) -> tuple[Explainer, Sequence[str]]:
        """For one row of `_features`, with the names of the features that it weighs."""
        return Explainer(example.toarray()[0]), self.snapshot.terms

    @property
    def classes(self) -> tuple[str, ...]:
        """The labels, in the order of the columns of `votes`."""
        return self.snapshot.classes

    def predict(self, examples: Any) -> list[str]:
        """One label for each of the `examples`."""
        return self.snapshot.classify(self._features(examples))

    def votes(self, examples: Any) -> np.ndarray:
        """A row for each of the `examples`, with a column for each of `classes`."""
        return self.snapshot.all_votes(self._features(examples))

    def predict_proba(self, examples: Any) -> np.ndarray:
        """A row for each of the `examples`, with the probability of each of `classes`."""
        return self.snapshot.probabilities(self.votes(examples))

    def explain(self, examples: Any, most_clauses: int = 30) -> Any:
        """For each of the `examples`: its "class", "probability" and "votes", its "features", and "clauses".

        A feature's number is what it added to the winner's lead over the runner-up; below 0, it spoke against.
        Of the clauses that fired, the heaviest `most_clauses` are listed. One text, or one row as a mapping, gives
        one explanation in place of a list.
        """
        if isinstance(examples, self._ONE_EXAMPLE):
            return self.explain([examples], most_clauses)[0]
        snapshot, answers, records = self.snapshot, self._features(examples), []
        for row in range(len(answers.sizes)):
            explainer, features = self._explainer(answers.of(slice(row, row + 1)))
            found = explainer.explain(snapshot.voters, snapshot.rule, most_clauses)
            probability = float(snapshot.probabilities(found.votes[None]).max())
            records.append(found.record(snapshot.classes, features) | {"probability": probability})
        return records


class ClassifierRun(ClassifyingRun["TextClassifierSnapshot"]):
    """A classifier of documents. Its examples are a list of texts.

    >>> run = statelab.train_classifier([("a fine film", "pos"), ("a dull film", "neg")] * 10, epochs=20)
    >>> run.classes, run.votes(["Dull."]).argmax(axis=1), run.predict_proba(["Dull."]).shape
    (('neg', 'pos'), array([0]), (1, 2))
    >>> rule, figure = run.rules()[0]["rule"], run.literal_figures("dull", of_class="neg")["automata"]
    >>> run.explain("Dull.")["class"]
    'neg'
    >>> run.save_rules("rules.csv")
    """

    snapshot: "TextClassifierSnapshot"
    _ONE_EXAMPLE = str

    def _features(self, examples: Iterable[str]) -> "LazyAnswers":
        documents = list(examples)
        advice = 'predict takes a list of texts, as in: model.predict(["A fine film."])'
        if isinstance(examples, str):
            raise InputError(advice)
        for place, text in enumerate(documents):
            if not isinstance(text, str):
                raise InputError(f"The item at index {place} is {shortened(repr(text), 40)}, but {advice}")
        return self.snapshot.answers_for(documents)


class TableRun(ClassifyingRun["TableClassifierSnapshot"]):
    """A classifier of measurements. Its examples are a data frame, a file, or rows as mappings or in column order.

    >>> statelab.train_classifier("builtin:iris", epochs=20).predict([(5.1, 3.5, 1.4, 0.2)])
    ['setosa']
    """

    snapshot: "TableClassifierSnapshot"
    _ONE_EXAMPLE = Mapping

    def _features(self, examples: Given) -> "LazyAnswers":
        model = TableModel({}, {}, self.snapshot)
        return model.read(upload_of(examples, self.snapshot.layout.features), {}).answers


class RegressorRun(RunWithRules["RegressorSnapshot"]):
    """What `train_regressor` found. Its examples are a data frame, a file, or rows as mappings or in column order.

    >>> run = statelab.train_regressor("builtin:houses", epochs=20)
    >>> house = {"area": 90, "age": 30, "district": "suburb", "garden": "no"}
    >>> price, why = run.predict([house])[0], run.explain(house)
    >>> round(price) == round(why["base"] + sum(rule["amount"] for rule in why["rules"]) + why["others"])
    True
    >>> base, *rules = run.rules()
    """

    snapshot: "RegressorSnapshot"

    def _rows(self, examples: Given) -> Measurements:
        model = RegressorModel({}, {}, self.snapshot)
        return model.read(upload_of(examples, self.snapshot.layout.features), {}).rows

    def predict(self, examples: Given) -> np.ndarray:
        """One value for each of the `examples`, in the target's own units."""
        return self.snapshot.predict(self._rows(examples))

    def explain(self, examples: Any, most_rules: int = 30) -> Any:
        """For each of the `examples`, how its "value" comes about.

        It is the "base", plus the amounts of the `most_rules` largest "rules" that hold, plus that of the "others".
        One row as a mapping gives one explanation in place of a list.
        """
        if isinstance(examples, Mapping):
            return self.explain([examples], most_rules)[0]
        return self.snapshot.sum.explain(self._rows(examples), most_rules)


class WordRun(TsetlinRun["AutoencoderSnapshot"]):
    """What `embed_word` found.

    >>> run = statelab.embed_word(["Cows eat hay.", "Ships sail."], "cows", window=1)
    >>> company, figure = run.context(), run.literal_figures("hay")["state_space"]
    >>> run.literal_states()["halves"].tolist()
    ['original', 'negated']
    """

    snapshot: "AutoencoderSnapshot"

    def context(self, count: int = 25) -> list[tuple[str, float]]:
        """The `count` words that most suggest the target, with their evidence, strongest first."""
        return self.snapshot.context(count)
