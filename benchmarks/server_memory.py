"""A shared server's memory: when all ask for the largest run at once, and after uploads have come and gone.

`largest` takes about a minute, and `uploads` eight, most of them waiting. Each stops by itself within fifteen.
It reads Linux's own counts.
"""

import argparse
import asyncio
import time
from bisect import bisect_left
from urllib.parse import urlencode

from benchmarks.support.common import heading, row
from benchmarks.support.hall import Hall, shared_server
from benchmarks.support.visitors import visiting
from engines import limits
from engines.errors import InputError
from engines.stream import snapshots
from engines.text.artificial import ArtificialConfig
from statelab.data.corpora import REVIEWS, ArtificialCorpus
from statelab.learners import CLASSIFIER
from statelab.runs.sizing import keep_to
from statelab.storage import to_csv
from statelab.web.state.visitor import KEPT_AFTER_LEAVING

PARTS = ("largest", "uploads")
BUDGET_MB, GREEDY, GREEDY_SECONDS = 2048, 20, 420
FEW_ROWS = ArtificialCorpus(ArtificialConfig(pool=2000, examples=100))  # so that a large machine trains in seconds
WAVES, UPLOADERS, UPLOAD_MB = 3, 3, 33
UPLOADS_BUDGET_MB = 8192  # so much that nothing is freed for want of memory


def is_refused(clauses: int) -> bool:
    try:
        next(snapshots(CLASSIFIER.train(FEW_ROWS.load(), CLASSIFIER.config(clauses=clauses, epochs=1))))
    except InputError:
        return True
    return False


def most_clauses() -> int:
    """That a shared server allows, to the nearest hundred."""
    keep_to(BUDGET_MB * limits.MB, limits.SHARED)
    tried = range(100, 100_000, 100)
    return tried[bisect_left(tried, True, key=is_refused) - 1]


async def largest(hall: Hall, clauses: int) -> None:
    """Each has a seed of their own, and keeps the tab open to the end."""
    finished, waited, told = set[int](), set[int](), set[int]()

    async def greedy(seed: int) -> None:
        query = urlencode(FEW_ROWS.link | {"clauses": clauses, "epochs": 1, "seed": seed})
        async with visiting(hall.url, "classifier", query) as visitor:
            await visitor.look_at(["accuracy", "included", "confusion", "space", "histogram"])
            while len(finished) < GREEDY and time.perf_counter() - started < GREEDY_SECONDS:
                await visitor.has_news(within=1)
                assert not visitor.problems, visitor.problems
                status = visitor.status
                finished.update([seed] * status.get("finished", False))
                waited.update([seed] * status.get("note", "").startswith("Waiting for memory"))
                told.update([seed] * bool(status.get("notice")))
            assert seed in finished or visitor.status["playing"], "a run has neither finished nor kept its place"

    started = time.perf_counter()
    await asyncio.gather(*map(greedy, range(GREEDY)))
    heading(f"{GREEDY} runs of {clauses:,} clauses in {BUDGET_MB:,} MB", "Measured")
    row("Finished, with no error", f"{len(finished)} of {GREEDY}, after {time.perf_counter() - started:.0f} s")
    row("Were told that they wait for memory", len(waited))
    row("Were told that frames had to go", len(told))
    row("Peak memory", f"{hall.peak_mb():,} MB")


def reviews_file(number: int) -> bytes:
    """Each differs from the others, so that no cache can serve two."""
    corpus = REVIEWS.load()
    assert corpus.labels
    rows = [(f"{text} file{number}", label) for text, label in zip(corpus.texts, corpus.labels, strict=True)]
    content = to_csv([("text", "label"), *rows])
    return content[: content.index(b"\n", UPLOAD_MB * 10**6) + 1]


async def uploader(url: str, content: bytes) -> None:
    async with visiting(url, "classifier", "data=upload&preset=quick&epochs=1") as visitor:
        await visitor.upload("reviews.csv", content)
        await visitor.until(lambda: visitor.status.get("finished"))
        await visitor.rerun()
        assert not visitor.problems, visitor.problems


async def uploads(hall: Hall) -> None:
    heading(f"Waves of {UPLOADERS} uploads of {UPLOAD_MB} MB", "Memory on leaving", "Once expired")
    for wave in range(WAVES):
        files = [reviews_file(wave * UPLOADERS + number) for number in range(UPLOADERS)]
        await asyncio.gather(*(uploader(hall.url, content) for content in files))
        on_leaving = hall.resident_mb()
        await asyncio.sleep(KEPT_AFTER_LEAVING + 15)
        row(f"Wave {wave + 1}", f"{on_leaving:,} MB", f"{hall.resident_mb():,} MB")
    row("Peak", f"{hall.peak_mb():,} MB", "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parts = parser.parse_args().parts
    if "largest" in parts:
        with shared_server(BUDGET_MB) as hall:
            asyncio.run(asyncio.wait_for(largest(hall, most_clauses()), 900))
    if "uploads" in parts:
        with shared_server(UPLOADS_BUDGET_MB) as hall:
            asyncio.run(asyncio.wait_for(uploads(hall), 900))


if __name__ == "__main__":
    main()
