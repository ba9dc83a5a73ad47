"""The help of the public calls: their examples run, and nothing is left without one or undescribed."""

import doctest
import inspect
import re

import pytest

import statelab
from engines.tsetlin.config import ClassifierConfig
from engines.tsetlin.regression.config import RegressorConfig
from statelab.api.drawing import DrawnMachine

PUBLIC = {name: getattr(statelab, name) for name in statelab.__all__}
OWN_MODULES = ("statelab.api", statelab.TsetlinClassifier.__module__, statelab.ThresholdBinarizer.__module__)


def examples_of(item):
    return doctest.DocTestParser().get_doctest(item.__doc__, {"statelab": statelab}, item.__name__, None, 0)


def methods_of(item):
    """The methods and properties of a class, or of what a call returns. A machine's are the engine's."""
    owner = item if inspect.isclass(item) else inspect.signature(item).return_annotation
    if not inspect.isclass(owner) or owner is DrawnMachine:
        return []
    members = (getattr(member, "fget", member) for name, member in inspect.getmembers(owner) if name[0] != "_")
    return [member for member in members if inspect.isfunction(member) and member.__module__.startswith(OWN_MODULES)]


METHODS = {method.__qualname__: method for item in PUBLIC.values() for method in methods_of(item)}
# Users make the estimators, and are given objects of the other classes.
CALLED = {name: item for name, item in PUBLIC.items() if inspect.isfunction(item) or hasattr(item, "fit")}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["statelab", *PUBLIC])
def test_each_public_name_has_an_example_that_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples_of(PUBLIC.get(name, statelab)))
    assert attempted
    assert not failed


@pytest.mark.parametrize("name", METHODS)
def test_each_method_has_help_and_is_used_in_an_example_of_its_class(name):
    method = METHODS[name]
    owners = [item for item in PUBLIC.values() if method in methods_of(item)]
    code = "".join(example.source for item in owners for example in examples_of(item).examples)
    assert method.__doc__
    assert re.search(rf"\.{method.__name__}\b", code)


@pytest.mark.parametrize("name", CALLED | METHODS)
def test_each_parameter_is_described(name):
    """In backticks or in a list. An estimator describes X and y once, and points to the help of its settings."""
    call, estimator = (CALLED | METHODS)[name], CALLED.get(name.partition(".")[0]) if "." in name else None
    text = call.__doc__ + (estimator.__doc__ if estimator else "")
    described = {"self", *re.findall(r"^ +(\w+): ", text, re.MULTILINE)}
    described.update(re.findall(r"\w+", " ".join(re.findall(r"`(.+?)`", text))))
    if "help(statelab.train_classifier)" in call.__doc__:
        described.update(ClassifierConfig.settings())
    if "help(statelab.train_regressor)" in call.__doc__:
        described.update(RegressorConfig.settings())
    assert set(inspect.signature(call).parameters) - described == set()
