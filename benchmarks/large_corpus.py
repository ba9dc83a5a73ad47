"""Indexing 3 and 30 million made-up sentences, and a word's run on the index beside one on a corpus in memory.

It needs 9 GB of disk. Memory is that of all the command's processes together.
"""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.support.common import arguments, heading, row
from benchmarks.support.recombined import write_sentences
from engines.limits import MB

_IN_MEMORY = 1_000_000  # sentences
RUNS = {
    "The defaults": {"word": "queen"},
    "A common word": {"word": "movie"},
    "The paper's size": {"word": "queen", "vocabulary": 40_000, "clauses": 32, "rounds": 20_000},
}

# In a new process, which has mapped no page yet. The first frame is timed from the start of that process.
_RUN = """
import json, sys, time, psutil
from engines.stream import last, snapshots
from statelab.learners import AUTOENCODER
corpus = AUTOENCODER.data.parse([sys.argv[1]], {}).load()
stream = snapshots(AUTOENCODER.train(corpus, AUTOENCODER.config.from_settings(json.loads(sys.argv[2]))))
next(stream)
began, first = time.perf_counter(), time.time() - float(sys.argv[3])
final = last(stream)
print(json.dumps([first, final.step / (time.perf_counter() - began), final.step / final.seconds]))
"""


class Watched(NamedTuple):
    printed: str
    seconds: float
    resident: int  # at the peak, in bytes
    allocated: int  # the same, less the pages of mapped files


def watched(*words: object) -> Watched:
    began, resident, allocated = time.perf_counter(), 0, 0
    with psutil.Popen([sys.executable, *map(str, words)], stdout=subprocess.PIPE, text=True) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                memories = [each.memory_info() for each in (process, *process.children(recursive=True))]
                resident = max(resident, sum(each.rss for each in memories))
                allocated = max(allocated, sum(each.rss - getattr(each, "shared", 0) for each in memories))
            time.sleep(0.05)
        assert process.returncode == 0
        return Watched(process.stdout.read(), time.perf_counter() - began, resident, allocated)


def index(data: Path, folder: Path, sentences: int) -> Path:
    text, out = folder / f"{sentences}.txt", folder / f"index-{sentences}"
    write_sentences(data, text, sentences)
    done = watched("-m", "statelab", "corpus", "index", text, "--out", out, "--json")
    size = sum(file.stat().st_size for file in out.iterdir())
    row(f"{sentences:,}", text.stat().st_size // MB, f"{done.seconds:.1f}", done.resident // MB, size // MB)
    return out


def compare_runs(large: Path, small: Path) -> None:
    heading("Run", "Corpus", "First frame, s", "Rounds a second", "Without snapshots", "Allocated MB")
    watched("-c", _RUN, large, json.dumps({"word": "queen"}), 0)  # compiles
    for name, settings in RUNS.items():
        for title, corpus in (("The index", large), (f"{_IN_MEMORY:,} sentences in memory", small)):
            done = watched("-c", _RUN, corpus, json.dumps(settings), time.time())
            first, overall, training = json.loads(done.printed)
            row(name, title, f"{first:.1f}", f"{overall:,.0f}", f"{training:,.0f}", done.allocated // MB)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--sentences", type=int, default=30_000_000)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        heading("Sentences", "Text MB", "Seconds", "Peak MB", "Index MB")
        *_, large = (
            index(given.data, Path(name), count) for count in (_IN_MEMORY, given.sentences // 10, given.sentences)
        )
        compare_runs(large, Path(name) / f"{_IN_MEMORY}.txt")


if __name__ == "__main__":
    main()
