"""Fits the estimator's default to MNIST with whichever version is on the path, and prints how it went as JSON."""

import json
import sys
import time

import numpy as np

import statelab

data = np.load(sys.argv[1])
train, test = (np.unpackbits(data[f"{part}_pixels"], axis=1)[:, :784] for part in ("train", "test"))
statelab.TsetlinClassifier(epochs=2).fit(train[:6000], data["train_labels"][:6000])  # compiles the kernels
seconds, accuracies = [], []
for seed in range(3):
    started = time.perf_counter()
    model = statelab.TsetlinClassifier(random_state=seed).fit(train, data["train_labels"])
    seconds.append(time.perf_counter() - started)
    accuracies.append(model.score(test, data["test_labels"]))
print(json.dumps({"seconds": seconds, "accuracies": accuracies}))
