"""Choosing what a sweep varies."""

from functools import partial

from engines.errors import InputError
from engines.settings import Setting
from statelab.learners import Learner
from statelab.web.page import Page

# Learner → the two settings that its sweep opens with, and their values.
EXAMPLES = {
    "classifier": {"s": "1, 3, 10", "T": "16, 256"},
    "autoencoder": {"s": "1, 5, 20, 100", "T": "20, 200, 3200"},
    "fsm": {"entropy_weight": "0.001, 0.01, 0.1, 1", "lazy_bias": "0, 1"},
}


def pick_axes(page: Page, learner: Learner) -> dict[str, list[str]]:
    """One or two settings, each with its values as typed."""
    declared, examples, vary = learner.config.settings(), EXAMPLES[learner.name], dict[str, list[str]]()
    labels = {name: spec.label for name, spec in declared.items() if name not in ("seed", learner.config.PRESET)}

    def changed(axis: str, _: str) -> None:
        page.form.set(**{f"{axis}_values": None})

    for axis, label, default in zip("xy", ("Vary", "and"), examples, strict=True):
        options = labels if axis == "x" else {"none": "Nothing"} | labels
        name = page.choice(axis, label, options, default, after=partial(changed, axis))
        if name in vary:
            raise InputError(f"{labels[name]} is on both axes. Choose another setting, or Nothing, for the second.")
        if name != "none":
            usual = examples.get(name, str(declared[name].default))
            typed = page.field(f"{axis}_values", Setting(usual, f"Values of {labels[name]}", "Separated by commas."))
            vary[name] = typed.replace(",", " ").split()
    return vary
