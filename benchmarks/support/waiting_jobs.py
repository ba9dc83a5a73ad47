"""Each feature as a command, a line of Python, and a visit to its page. `waiting_inputs.py` makes the files."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from benchmarks.support.driving import finish, panel, settle
from benchmarks.support.waiting_inputs import WORDS, Inputs

Step = Callable[[Any, Inputs], object]  # what a visitor does on a page


class Visit(NamedTuple):
    address: str
    timed: tuple[Step, ...]
    before: tuple[Step, ...] = ()
    files: tuple[str, ...] = ()  # that the timed steps upload


class Job(NamedTuple):
    """Whatever a job writes has a name that starts with `out`. Not every feature can be reached in every way."""

    command: str
    python: str | None
    page: Visit | None


def upload(*names: str, within: str = '[data-testid="stSidebar"]', box: int = 0) -> Step:
    """It ends when the server has the files, and the page has heard of them."""

    def step(page: Any, inputs: Inputs) -> None:
        chooser = page.locator(f"{within} >> visible=true").locator("input[type=file]").nth(box)
        for name in names:
            with page.expect_response("**/upload_file/**"):
                chooser.set_input_files(inputs.path(name))
            settle(page)

    return step


def to_the_end(page: Any, _: Inputs) -> None:
    finish(page)


def until_shown(selector: str) -> Step:
    def step(page: Any, _: Inputs) -> None:
        page.locator(selector).first.wait_for()
        settle(page)

    return step


def click(role: str, name: str | re.Pattern[str]) -> Step:
    def step(page: Any, _: Inputs) -> None:
        page.get_by_role(role, name=name, exact=True).click()
        settle(page)

    return step


def download(button: str) -> Step:
    def step(page: Any, _: Inputs) -> None:
        with page.expect_download():
            page.get_by_role("button", name=button, exact=True).click()

    return step


def figure_form(name: str, format_: str) -> Step:
    def step(page: Any, _: Inputs) -> None:
        panel(page, name).locator(".lab-menu summary").click()
        panel(page, name).get_by_role("button", name="Download").click()
        page.get_by_role("dialog").get_by_label("Format").select_option(label=format_)

    return step


def training(address: str, file: str, *answers: Step) -> Visit:
    return Visit(address, (upload(file), *answers, to_the_end), files=(file,))


def predicting(trained: Visit, file: str) -> Visit:
    steps = upload(file, within="[role=tabpanel]"), until_shown(".lab-new-rows")
    return Visit(trained.address, steps, (*trained.timed, click("tab", "Use it on new data")), (file,))


_WALKS = training("playground?data=upload", "walks.jsonl")
_TEXTS = training("classifier?data=upload", "corpus.csv")
_TABLE = training("patterns?data=upload", "table.csv")
_TWO_MACHINES = "compare?view=machines"
_WORD = WORDS[5]

JOBS = {
    "Mealy machine": Job("fsm learn walks.jsonl", "learn_machine('walks.jsonl').findings()", _WALKS),
    "acceptor": Job(
        "fsm learn strings.jsonl",
        "learn_machine('strings.jsonl').findings()",
        training("playground?data=upload", "strings.jsonl"),
    ),
    "rewriting": Job(
        "fsm learn pairs.jsonl --kind transducer",
        "learn_machine('pairs.jsonl', kind='transducer').findings()",
        training("playground?data=upload", "pairs.jsonl", click("button", re.compile("Learn to rewrite"))),
    ),
    "sequences": Job(
        "fsm model log.csv", "model_sequences('log.csv').findings()", training("sequences?data=upload", "log.csv")
    ),
    "asking": Job(
        "fsm query hidden.dot",
        "query_machine('hidden.dot')",
        Visit("teacher?teacher=black-box", (upload("hidden.dot"), to_the_end), (to_the_end,), ("hidden.dot",)),
    ),
    "asking with noise": Job(
        "fsm query hidden.dot --noise 0.02",
        "query_machine('hidden.dot', noise=0.02)",
        Visit(
            "teacher?teacher=black-box&noise=0.02", (upload("hidden.dot"), to_the_end), (to_the_end,), ("hidden.dot",)
        ),
    ),
    "predict walks": Job(
        "fsm predict machine.statelab new_walks.jsonl --out out.csv",
        "predict('machine.statelab', 'new_walks.jsonl').save('out.csv')",
        predicting(_WALKS, "new_walks.jsonl"),
    ),
    "diff": Job(
        "fsm diff wide.dot other.dot",
        "diff_machines('wide.dot', 'other.dot')",
        Visit(
            _TWO_MACHINES,
            (upload("wide.dot", "other.dot"), until_shown("text=/They first differ on in/")),
            files=("wide.dot", "other.dot"),
        ),
    ),
    "convert": Job(
        "fsm convert wide.dot --minimise --out out.json", "minimise_machine('wide.dot').save('out.json')", None
    ),
    "diagram": Job(
        "fsm convert drawable.dot --out out.svg",
        "load_machine('drawable.dot').save('out.svg')",
        Visit(_TWO_MACHINES, (download("Download"),), (upload("drawable.dot"), figure_form("behaviour-first", "SVG"))),
    ),
    "marking": Job(
        "fsm mark solution.dot answers.zip",
        "mark_answers('solution.dot', 'answers.zip')",
        Visit(
            "exercises?mode=mark",
            (upload("answers.zip", box=-1), until_shown("text=student0")),
            files=("answers.zip",),
        ),
    ),
    "text classifier": Job("tm train corpus.csv", "train_classifier('corpus.csv').findings()", _TEXTS),
    "predict texts": Job(
        "tm predict texts.statelab new_texts.csv --out out.csv",
        "predict('texts.statelab', 'new_texts.csv').save('out.csv')",
        predicting(_TEXTS, "new_texts.csv"),
    ),
    "table classifier": Job("tm train table.csv", "train_classifier('table.csv').findings()", _TABLE),
    "predict rows": Job(
        "tm predict table.statelab new_rows.csv --out out.csv",
        "predict('table.statelab', 'new_rows.csv').save('out.csv')",
        predicting(_TABLE, "new_rows.csv"),
    ),
    "regression": Job(
        "tm train amounts.csv",
        "train_regressor('amounts.csv').findings()",
        training("patterns?data=upload", "amounts.csv"),
    ),
    "pictures": Job(
        "tm train pictures.npz",
        "train_classifier('pictures.npz').findings()",
        training("patterns?data=upload", "pictures.npz", click("button", "Learn their patches")),
    ),
    "digits on a tape": Job(
        "fsm pictures", "learn_from_pictures().findings()", Visit("playground?data=pictures", (to_the_end,))
    ),
    "word autoencoder": Job(
        f"tm embed corpus.csv --word {_WORD}",
        f"embed_word('corpus.csv', '{_WORD}').findings()",
        training("words?data=upload", "corpus.csv"),
    ),
    "word vectors": Job(
        "tm vectors corpus.csv --most-frequent 50 --out out.txt",
        "embed_words('corpus.csv', most_frequent=50)",
        training("vectors?data=upload&most_frequent=50", "corpus.csv"),
    ),
    "whole vocabulary": Job(
        "tm vectors corpus.csv --all-words --vocabulary 400 --dimensions 50 --out out.bin",
        "embed_words('corpus.csv', all_words=True, vocabulary=400, dimensions=50, out='out.bin')",
        None,
    ),
    "sweep": Job(
        "sweep sweep.toml --out out",
        "sweep('sweep.toml')",
        training("sweeps?learner=patterns&data=upload&x=s&x_values=2,5&y=T&y_values=10,50", "short_table.csv"),
    ),
    "search": Job(
        "tune short_table.csv --learner patterns --trials 8 --out out",
        "tune('short_table.csv', 'patterns', trials=8)",
        training("sweeps?method=search&learner=patterns&data=upload&trials=8", "short_table.csv"),
    ),
    "figure": Job(
        "figure texts.statelab accuracy --out out.pdf",
        "load('texts.statelab').save_figure('accuracy', 'out.pdf')",
        Visit(_TEXTS.address, (download("Download"),), (*_TEXTS.timed, figure_form("accuracy", "PDF"))),
    ),
    "replay": Job(
        "fsm learn walks.jsonl --out out.html",
        "learn_machine('walks.jsonl').save('out.html')",
        Visit(_WALKS.address, (*_WALKS.timed, click("button", "Keep"), download("Save a replay")), files=_WALKS.files),
    ),
    "corpus inspect": Job(
        "corpus inspect long_corpus.csv",
        None,
        Visit("data", (upload("long_corpus.csv"), until_shown("text=topic 0")), files=("long_corpus.csv",)),
    ),
    "corpus index": Job("corpus index long_corpus.csv --out out", "index_corpus('long_corpus.csv', 'out')", None),
}
