"""The Tsetlin Machine that sorts the rows of a table, points or small pictures into classes."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from engines.files.report import in_words
from engines.files.upload import Upload
from engines.stream import Stream
from engines.tables.measurements import Measurements, gaps_in
from engines.tables.reader import TableOptions, read_table_like
from engines.tsetlin.config import TEXT_SETTINGS, ClassifierConfig
from statelab.data.spec import DataSpec
from statelab.data.tables import TABLE
from statelab.figures.panel import Panel
from statelab.figures.tsetlin import explanations, pixels, plane
from statelab.learners.classifying import ClassifyingLearner, NewExamples
from statelab.learners.learner import Findings
from statelab.learners.searching import Times
from statelab.learners.tsetlin import TSETLIN_RANGES

if TYPE_CHECKING:
    from engines.dataset import Dataset
    from engines.tsetlin.classifier.auto_memory import RunPlan
    from engines.tsetlin.classifier.table_classifier import TableClassifierSnapshot


class PatternsLearner(ClassifyingLearner[Measurements, "TableClassifierSnapshot"]):
    name = "patterns"
    title = "Table classifier"
    version = 3
    help = "Train a classifier on a table of measurements."
    page = "patterns"
    example = "row"

    data = TABLE
    unused_settings = TEXT_SETTINGS
    sweep_axes = {"s": "2, 4, 10", "T": "50, 200"}
    searched = ("s", "T", "clauses", "thresholds")
    search_ranges = TSETLIN_RANGES | {"s": (1.5, 20), "T": Times(1 / 8, 8), "clauses": Times(1 / 4, 2)}

    @property
    def snapshot_type(self) -> "type[TableClassifierSnapshot]":
        from engines.tsetlin.classifier.table_classifier import TableClassifierSnapshot

        return TableClassifierSnapshot

    def version_on(self, data: Measurements) -> int:
        """Version 3 changed only how gaps are compared, and learns the categories past the 50th."""
        has_gaps = any(gaps_in(values).any() for values in data.columns.values())
        has_many_categories = any(len(set(data.columns[name])) > 50 for name in data.layout.categories)
        return self.version if has_gaps or has_many_categories else 2

    def _train(self, data: Measurements, config: ClassifierConfig, **options: Any) -> "Stream[TableClassifierSnapshot]":
        from engines.tsetlin.classifier.table_classifier import train

        return train(data, config, **options)

    def dataset(self, snapshot: "TableClassifierSnapshot", data: Measurements) -> "Dataset[Measurements]":
        from engines.tsetlin.classifier.table_classifier import dataset_for

        return dataset_for(data, snapshot.config, snapshot.thresholds)

    def _prepare(self, data: Measurements, config: ClassifierConfig) -> "RunPlan":
        from engines.tsetlin.classifier.table_classifier import prepare

        return prepare(data, config)

    def in_brief(self, data: Measurements, place: int) -> str:
        table = data.test or data
        if pixels.can_draw(table):
            return pixels.picture_of_row(table, place)
        return ", ".join(f"{name}: {value}" for name, value in table.cells(place).items())[:200]

    def explanation(
        self, snapshot: "TableClassifierSnapshot", data: Measurements, place: int, true_class: int
    ) -> Panel:
        return explanations.of_row(snapshot, data.test or data, place, true_class)

    def read_new(self, snapshot: "TableClassifierSnapshot", upload: Upload, flags: Mapping[str, object]) -> NewExamples:
        options = TableOptions.from_settings(flags)
        table, lines, report = read_table_like(snapshot.layout, [upload], options, True, snapshot.classes)
        return NewExamples(snapshot.answers_for(table), lines, table.is_empty.tolist(), table.labels, report.notes)

    def findings(self, snapshot: "TableClassifierSnapshot", spec: DataSpec[Measurements]) -> Findings:
        fields, text = super().findings(snapshot, spec)
        layout = snapshot.layout
        unused = [name for name in layout.names if name != layout.label and name not in layout.features]
        columns = {"label": layout.label, "numbers": layout.numbers, "categories": layout.categories, "unused": unused}
        fields |= {"rows": len(spec.load()), "columns": columns}
        fields |= {"label_column": layout.label, "feature_columns": list(layout.features), "left_out": {}}
        built_in = [] if spec.how_read() else [f"Learning {layout.label!r} from {in_words(layout.features)}."]
        return Findings(fields, [*built_in, *text])

    def figures(self, snapshot: "TableClassifierSnapshot", data: Measurements | None) -> dict[str, Panel]:
        own = {"regions": plane.regions(snapshot, data)} if data and plane.can_draw(data) else {}
        return super().figures(snapshot, data) | own


PATTERNS = PatternsLearner()
