"""Training: sequences and a config go in, snapshots come out."""

from dataclasses import replace

import numpy as np

from engines.errors import InputError
from engines.sequences.alarms import Alarms
from engines.sequences.config import SequenceConfig
from engines.sequences.data import Sequences
from engines.sequences.model import SequenceModel
from engines.sequences.snapshot import DESCEND, FINISHED, NgramFit, SequenceSnapshot, SizeFit
from engines.stream import Stream


def train(
    data: Sequences, config: SequenceConfig, resume: SequenceSnapshot | None = None, threads: int = 0
) -> Stream[SequenceSnapshot]:
    """A machine with a state for each last symbol. With `resume`, only the snapshots after that one."""
    if not data.events:
        raise InputError("There are no symbols to learn from. Give at least one sequence that is not empty.")
    order = np.random.default_rng(config.seed).permutation(len(data))
    held = len(data) // 5
    training, held_out = data.take(order[held:]), data.take(order[: held or None][:300])
    models = [_counted(training, remembers, config) for remembers in (False, True)]
    bits = [model.score(held_out).bits_per_symbol for model in models]
    worst = np.sort(models[1].score(held_out).worst_bits)
    models[1] = replace(models[1], alarms=Alarms(worst[:held], worst, config.false_alarms))
    for step in range(resume.step + 1 if resume else 0, 2):
        yield SequenceSnapshot(
            step=step,
            fraction=step,
            caption="Finished" if step else "Counting",
            config=config,
            seconds=0,
            stage=FINISHED if step else DESCEND,
            model=models[step],
            sequences=len(data),
            events=data.events,
            held_out=held,
            bits_per_symbol=bits[step],
            curves=np.array([bits, bits]).T[: step + 1],
            baselines=(NgramFit("1-gram", bits[0]), NgramFit("2-gram", bits[1])),
            sizes=tuple(SizeFit(model.states, each, each) for model, each in zip(models, bits, strict=True)),
        )


def _counted(data: Sequences, remembers: bool, config: SequenceConfig) -> SequenceModel:
    end = len(data.symbols)
    size = end + 1 if remembers else 1
    codes = np.insert(data.codes, data.offsets[1:], end)
    before = (np.roll(codes, 1) + 1) % size
    counts = np.zeros((end + 1, size))
    counts[end] = 1e-9
    np.add.at(counts, (codes, before), 1)
    visits = counts.sum(0)
    labels, sources = np.nonzero(counts[:end])
    background = np.append(counts.sum(1) + 1, 0.1)
    return SequenceModel(
        symbols=data.symbols,
        start=np.eye(1, size)[0],
        stop=counts[end] / visits,
        sources=sources,
        labels=labels,
        targets=(labels + 1) % size,
        probabilities=counts[labels, sources] / visits[sources],
        visits=visits / len(data),
        escape=1 / (visits + 1),
        background=background / background.sum(),
    ).with_false_alarms(config.false_alarms)
