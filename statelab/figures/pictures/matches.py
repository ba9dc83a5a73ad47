"""One picture: the machine's answer, and where its clauses match."""

from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING

import numpy as np
from jaxtyping import Bool, UInt8

from engines.runtime.memo import Memo
from engines.tsetlin.classifier.explain import Explanation
from engines.tsetlin.convolution.sightings import PictureExplainer
from engines.wording import counted
from statelab.figures.panel import Html, Panel, tag, text_panel
from statelab.figures.pictures import patches
from statelab.figures.pictures.patches import PatchClause
from statelab.figures.pictures.thumbnails import thumbnail
from statelab.figures.tsetlin.clauses import most_telling
from statelab.figures.tsetlin.examples import vote_bars
from statelab.figures.tsetlin.explanations import decision, fired_rules, vote_table

if TYPE_CHECKING:
    from engines.tsetlin.convolution.picture_classifier import PictureClassifierSnapshot

_MATCHES_SHOWN = 3


def _covered(places: Bool[np.ndarray, "row column"], side: int) -> str:
    """A path around the patches at these places. Those of neighbouring places in a row are one rectangle."""
    runs = np.argwhere(np.diff(places, axis=1, prepend=False, append=False)).reshape(-1, 4).tolist()
    return "".join(f"M{start} {row}H{end - 1 + side}v{side}H{start}z" for row, start, _, end in runs)


def _placed(snapshot: "PictureClassifierSnapshot", clause: PatchClause, places: np.ndarray) -> list[Html]:
    """Every patch on which a clause holds is tinted, and the clause is drawn on the middle one."""
    side, found = snapshot.questions.side, np.argwhere(places)
    row, column = found[len(found) // 2].tolist()
    drawn = [tag("rect.lab-window", width=side, height=side), patches.marks(snapshot, clause)]
    return [tag("path.lab-covered", d=_covered(places, side)), tag("g", drawn, transform=f"translate({column} {row})")]


class ShownPicture:
    """One picture, drawn for each frame of a run. Each voter looks at it once."""

    def __init__(
        self, picture: UInt8[np.ndarray, "row column channel"], heading: str = "", true_class: int | None = None
    ) -> None:
        self._picture, self._heading, self._true_class = picture, heading, true_class
        self._explainers, self._places = Memo(1), Memo(1)

    def _explain(self, snapshot: "PictureClassifierSnapshot", **options: int) -> Explanation:
        questions = snapshot.questions
        explainer = self._explainers.get(questions, lambda: PictureExplainer(questions.bitmaps(self._picture[None])))
        return explainer.explain(snapshot.voters, partial(most_telling, snapshot), **options)

    def places(self, snapshot: "PictureClassifierSnapshot") -> Bool[np.ndarray, "clause row column"]:
        """Where each of the current machine's clauses holds."""
        machine = snapshot.voters[-1]
        return self._places.get(machine, lambda: machine.places(snapshot.questions.bitmaps(self._picture[None])))

    def leading_patches(self, snapshot: "PictureClassifierSnapshot") -> Panel:
        """The strongest clauses, with those marked that hold in this picture."""
        return patches.leading_patches(snapshot, self.places(snapshot).max(axis=(1, 2)))

    def _with_matches(self, snapshot: "PictureClassifierSnapshot", winner: int, to_light: list[PatchClause]) -> object:
        """The picture, on which the clauses `to_light` show when they are pointed at; and a copy for each of a few."""
        places = self.places(snapshot)
        hidden = [
            tag(f"g.lab-when-lit.clause-{clause.number}", _placed(snapshot, clause, places[clause.number]))
            for clause in to_light
            if places[clause.number].any()
        ]
        matching = (clause for clause in patches.strongest_for(snapshot, winner) if places[clause.number].any())
        copies = [
            tag(
                "figure.lab-match",
                thumbnail(
                    self._picture, f"Where it matches: {clause.name}", _placed(snapshot, clause, places[clause.number])
                ),
                tag("figcaption", f"+{counted(clause.weight, 'vote')}"),
                title=clause.name,
            )
            for clause in islice(matching, _MATCHES_SHOWN)
        ]
        itself = tag("figure", thumbnail(self._picture, f"The picture, in {snapshot.questions.size}", hidden))
        what_to_see = f"Green: where its strongest rules for “{snapshot.classes[winner]}” found their patch."
        return [tag("div.lab-matches", itself, copies), tag("p.lab-what-to-see", what_to_see) if copies else None]

    def in_brief(self, snapshot: "PictureClassifierSnapshot") -> Panel:
        found = self._explain(snapshot, most_clauses=0)
        return text_panel(
            tag("p.lab-heading", self._heading),
            self._with_matches(snapshot, found.ranking[0], list(chain(*patches.leading_clauses(snapshot)))),
            decision(snapshot, found, self._true_class),
            vote_bars(snapshot, found, self._true_class),
        )

    def in_full(self, snapshot: "PictureClassifierSnapshot") -> Panel:
        """With the numbers behind `in_brief`."""
        found = self._explain(snapshot)
        return text_panel(
            decision(snapshot, found, self._true_class),
            self._with_matches(snapshot, found.ranking[0], []),
            vote_table(snapshot, found, self._true_class),
            fired_rules(snapshot, found),
        )
