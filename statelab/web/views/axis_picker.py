"""Choosing what a sweep varies."""

from functools import partial

from engines.errors import InputError
from engines.settings import Setting
from statelab.learners.learner import SomeLearner
from statelab.web.ui.page import Page


def pick_axes(page: Page, learner: SomeLearner) -> dict[str, list[str]]:
    """One or two settings, each with its values as typed."""
    declared, examples, vary = learner.config.settings(), learner.sweep_axes, dict[str, list[str]]()
    fixed = ("seed", learner.config.PRESET, *learner.unused_settings)
    labels = {name: spec.label for name, spec in declared.items() if not (name in fixed or spec.has_own_editor)}

    def changed(axis: str, _: str) -> None:
        page.form.set(**{f"{axis}_values": None})

    defaults = [*(examples or list(labels)[:1]), "none"]
    for axis, label, default in zip("xy", ("Vary", "and"), defaults, strict=False):
        options = labels if axis == "x" else {"none": "Nothing"} | labels
        name = page.choice(axis, label, options, default, after=partial(changed, axis))
        if name in vary:
            raise InputError(f"{labels[name]} is on both axes. Choose another setting, or Nothing, for the second.")
        if name != "none":
            if not declared[name].is_free_text:
                page.harmless.add(f"{axis}_values")
            usual = examples.get(name, str(declared[name].default))
            typed = page.field(f"{axis}_values", Setting(usual, f"Values of {labels[name]}", "Separated by commas."))
            vary[name] = typed.replace(",", " ").split()
    return vary
