"""Times the classifier's epochs for `tsetlin_speed`, which starts it with some checkout of Statelab on its path.

Each line of input is a job in JSON, and gets a line of JSON in answer. It uses only what older checkouts have too.
"""

import json
import sys
from functools import cache

from pyarrow import parquet

from engines.stream import last
from engines.text.corpus import Corpus
from engines.tsetlin.config import ClassifierConfig
from statelab.learners import CLASSIFIER


def _part(path: str, test: Corpus | None = None) -> Corpus:
    table = parquet.read_table(path)
    return Corpus(tuple(table["text"].to_pylist()), tuple(map(str, table["label"].to_pylist())), test)


@cache
def _corpus(folder: str) -> Corpus:
    return _part(f"{folder}/train.parquet", test=_part(f"{folder}/test.parquet"))


if __name__ == "__main__":
    for line in sys.stdin:
        job = json.loads(line)
        config = ClassifierConfig(**job["settings"])
        final = last(CLASSIFIER.train(_corpus(job["folder"]), config))
        print(json.dumps({"seconds": final.epoch_seconds, "accuracy": final.summary()["accuracy"]}), flush=True)
