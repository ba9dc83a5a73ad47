"""What the benchmarks share."""

import argparse
import json
import subprocess
from pathlib import Path
from typing import Any

from engines.text.corpus import Corpus
from statelab.data.corpora import LABELLED_CORPUS


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="a folder laid out as docs/reference/performance.md describes")
    parser.add_argument("--peers", default=".peers/bin/python", help="the Python that has the peers")
    return parser


def split_in(folder: Path) -> Corpus:
    return LABELLED_CORPUS.parse([str(folder / "train.parquet")], {"test": str(folder / "test.parquet")}).load()


def ask_peer(python: str, peer: str, **job: Any) -> dict[str, Any]:
    command = [python, str(Path(__file__).with_name("peers.py")), json.dumps({"peer": peer, **job})]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()[-1])


def heading(*names: str) -> None:
    print(f"\n| {' | '.join(names)} |\n|{'---|' * len(names)}", flush=True)


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
