"""Every example of the manual is run as it stands, page by page and in order, in an empty folder.

A new example needs nothing here, unless it reads a file (`FILES`), has a placeholder (`FILLED_IN`), cannot be run in
a test (`NOT_RUN`), or comes with a result (`RESULTS`). Each of those tables names an example by its first line.
"""

import ast
import shlex
import socket
from pathlib import Path

import pytest
import typer

from engines.stream import last
from statelab.cli import _application
from statelab.learners import LEARNERS
from statelab.teaching.lessons import read_lessons
from tests.manual import PAGES, ROOT, Example, examples_in, examples_on, table_on
from tests.support import as_csv, topical_corpus

pytestmark = pytest.mark.slow

COUNTER = """digraph {
    __start0 -> A
    A -> A [label="0/0"]; B -> B [label="0/0"]; C -> C [label="0/0"]
    A -> B [label="1/1"]; B -> C [label="1/1"]; C -> A [label="1/0"]
}"""
TOPICS = as_csv(topical_corpus())
SHIPPED = {
    str(path.relative_to(ROOT)): path.read_text(encoding="utf-8")
    for path in (*ROOT.glob("examples/*.csv"), *ROOT.glob("assets/example_class/*"))
}

# Page → the files that its reader is assumed to have.
FILES = {
    **dict.fromkeys(("lecturer", "researcher", "engineer", "sequences"), SHIPPED),
    "editing": {"counter.dot": COUNTER},
    "formats": {"topics.csv": TOPICS},
    "large-corpora": {"topics.csv": TOPICS},
    "machines": {"counter.dot": COUNTER},
    "performance": {"topics.csv": TOPICS, "pairs.csv": "ship,sail,9\ncow,barn,8\nship,cow,2\ntram,hay,1\n"},
    "dashboard": {"sweep.toml": 'learner = "fsm"\ndata = "task:0"\n[vary]\nlazy_bias = [1, 2]\n'},
}

# A command with placeholders, or named in passing → one that can be typed.
FILLED_IN = {
    "statelab corpus inspect FILE": "statelab corpus inspect topics.csv",
    "statelab fsm convert MACHINE --out FILE": "statelab fsm convert counter.dot --out counter.jff",
    "statelab tm similarity": "statelab tm similarity topics.csv pairs.csv",
    "statelab sweep": "statelab sweep sweep.toml --out results",
    "statelab reproduce NAME --full": "statelab reproduce table-1 --full",
    "statelab [--port N] [--no-browser]": "statelab --port 8600 --no-browser",
}

# Example → why it is not run. A `statelab` command among these must still parse.
NOT_RUN = {
    "0110100110": "It is typed into a page.",
    "session,request,response": "It shows the form of a file.",
    "make run     # sets everything up, then opens the dashboard": "It installs packages and starts a server.",
    "make test    # the same, for all the tests; make quick runs the fast ones": "It runs these tests.",
    "make bench DATA=path                    # everything: about two hours": "It takes hours, on real data.",
    "make bench DATA=path ONLY=tsetlin_speed # one of the benchmarks named below": "It needs real data.",
    'make bench DATA=path ONLY=fsm_speed ARGS="--release folder"': "It needs a second copy of Statelab.",
    "statelab [--port N] [--no-browser]": "It starts a server.",
    "statelab --data course": "It starts a server; tests/browser/server/test_offered_data.py starts one.",
    "statelab --host 0.0.0.0 --no-browser": "It starts a server that others can reach.",
    "statelab --no-browser --public-url https://lab.example.edu/statelab/": "It starts a server.",
    "statelab reproduce NAME --full": "It downloads data, and takes hours.",
    "statelab reproduce table-1 --full --imdb DATA/imdb --newsgroups DATA/newsgroups": "It needs real data.",
    "statelab tm train DATA/imdb/train.parquet --test DATA/imdb/test.parquet --preset accurate": "It needs real data.",
    "docker build -t statelab .": "It needs Docker, and downloads.",
    "docker run -p 8501:8501 -e STATELAB_PUBLIC_URL=http://localhost:8501/ statelab": "It needs Docker.",
    "client_max_body_size 200m;          # uploads": "It needs nginx; tests/browser/server/test_serving.py runs it.",
    "http://localhost:8501/playground?data=task:8&present=1&hide=lazy_bias,seed": "It needs a server and a browser.",
    '<iframe src="machine.html" sandbox="allow-scripts" title="Learning" width="100%" height="700"></iframe>': (
        "It needs a browser; tests/browser/test_replays.py opens it."
    ),
    "pages/                statelab/cli          statelab/api        three ways in": "A diagram.",
}


def has(*parts):
    return lambda text: all(part in text for part in parts)


def lines_of(name):
    return Path(name).read_text(encoding="utf-8-sig").splitlines()


def names(*expected):
    return lambda figures: set(figures) == set(expected)


# Example → a check of its value, or of what it prints.
RESULTS = {
    "statelab fsm learn examples/login_log.csv --out login.json": has("It worked", "3 states", "The other 2 look like"),
    "statelab fsm predict login.json examples/login_log_next_day.csv --out checked.csv": lambda _: (
        [row for row in lines_of("checked.csv") if ",no," in row] == ["s102,read,data,denied,no,"]
    ),
    "statelab tm predict model.statelab examples/new_reviews.csv --out labelled.csv": lambda _: (
        [row.split(",")[-2] for row in lines_of("labelled.csv")[1:]] == ["pos", "neg", "neg", "pos"]
    ),
    "statelab fsm predict orders.statelab examples/orders_log_next_day.csv --out flagged.csv": lambda _: (
        {"2024", "2047", "2070", "2093"} <= {row.split(",")[1] for row in lines_of("flagged.csv") if ",yes," in row}
    ),
    "statelab fsm mark exercise:parity assets/example_class --out marks.csv": has("2 of 5 answers right"),
    "statelab fsm learn task:9 --recipe post --restarts 1000": has("4 states gets all 17 symbols right"),
    "statelab fsm learn task:1 --out counter.dot": has("3 states gets all 16 symbols right"),
    "statelab fsm learn walks.jsonl --out machine.py": has("3 states", "of 4,500 symbols right", "Suspects"),
    "statelab tm predict reviews.statelab new.txt": lambda text: text == "1\tneg\n",
    "statelab tm vectors builtin:reviews --most-frequent 50 --out vectors.txt": has("Wrote 50 vectors"),
    "statelab tm neighbours all.vectors horror": has("gore"),
    "statelab tm train builtin:iris --out iris.statelab": has("30 held-out rows", "random forest", "decision tree"),
    "statelab tm train builtin:noisy-xor --preset classic": has("10 unweighted clauses a class, T = 15, s = 3.9"),
    'run.machine.answer("1111")': lambda answer: answer == ("0", "1", "0", "1"),
    "run.figures()": names("machine", "soft_machine", "timeline", "loss", "restarts", "trade_off"),
    'statelab.load("second-one.statelab").machine': lambda machine: machine.answer("1111") == ("0", "1", "0", "1"),
    'model.predict(["Dull, slow and far too long."])': lambda labels: labels == ["neg"],
    'statelab.embed_word("builtin:reviews", "horror").figures()': names(
        "context", "state_space", "histogram", "depth", "included", "feedback"
    ),
    'print(snapshot.machine.answer(tuple("1111")))': has("('1', '0', '1', '0')"),
    'print(machine.rules(thresholds)[0]["rule"])': has("(cm)"),
    "statelab fsm learn task:1 --start counter.dot": has("3 states gets all 16 symbols right"),
    "statelab fsm learn builtin:tomita-4 --label-noise 0.05": has("exactly the true rule", "of 400", "4 states"),
    "statelab fsm learn --regex '(a|b)*abb' --count 200 --length 10": has("exactly the true rule", "all 200"),
    "statelab fsm query 'regex:(0|1)*011' --out found.jff": has("Exactly right", "4 states"),
    "run.machine, run.passed, run.questions, run.symbols": lambda found: len(found[0].states) == 3 and found[1],
    "statelab fsm diff builtin:tomita-4 'regex:(1|01|001)*'": has("They first differ on 0:"),
    "statelab fsm pictures --rule count-to-three --out pictures.statelab": has("It worked", "3 states"),
    "found.figures()": names("history", "importance", "by_setting"),
    "statelab sweep sweep.toml --out results": lambda _: (
        Path("results/results.csv").exists() and len(list(Path("results/cells").iterdir())) == 2 * 2 * 2
    ),
    'title = "Counting"': lambda lesson: lesson.title == "Counting" and holds(lesson.steps[0]),
}


def holds(step):
    """Whether a lesson's step on the playground ends as it expects, before and after the change that it suggests."""
    learner, settings = LEARNERS["fsm"], dict(step.settings)
    data = learner.data.parse([settings.pop("data")], {}).load()
    for changes, expected in [({}, step.expect), (step.tried["settings"], step.tried["expect"])]:
        config = learner.config.from_settings({"recipe": "post", "restarts": 1} | settings | changes)
        summary = last(learner.train(data, config)).summary()
        if not all(lowest <= summary[measure] <= highest for measure, (lowest, highest) in expected.items()):
            return False
    return True


def words_of(example):
    return shlex.split(FILLED_IN.get(example.name, example.text), comments=True)


class Reader:
    """Follows one page in the current folder."""

    def __init__(self, cli, capsys):
        self._cli, self._capsys, self._variables = cli, capsys, {}

    def follow(self, example):
        match example.language:
            case "sh":
                return self._type(words_of(example))
            case "python":
                return self._execute(example.text)
            case "toml" if "[[step]]" in example.text:
                return self._add_lesson(example.text)
            case "toml":
                return Path("sweep.toml").write_text(example.text, encoding="utf-8")
        pytest.fail("This kind of example cannot be run. Teach `Reader` how, or give a reason in NOT_RUN.")

    def _type(self, words):
        match words:
            case ["statelab", *arguments]:
                printed = self._cli(*arguments)
                if "--out" in arguments:
                    assert Path(arguments[arguments.index("--out") + 1]).exists()
                return printed
            case ["echo", line, ">", name]:
                return Path(name).write_text(f"{line}\n", encoding="utf-8")
        pytest.fail("This command cannot be run. Teach `Reader` how, or give a reason in NOT_RUN.")

    def _execute(self, statement):
        is_expression = isinstance(ast.parse(statement).body[0], ast.Expr)
        value = eval(compile(statement, "<manual>", "eval" if is_expression else "exec"), self._variables)
        return self._capsys.readouterr().out or value

    def _add_lesson(self, text):
        Path("lessons").mkdir(exist_ok=True)
        Path("lessons/new.toml").write_text(text, encoding="utf-8")
        lessons, problems = read_lessons(Path("lessons"))
        assert problems == []
        return lessons["new"]


@pytest.fixture
def reader(cli, capsys, tmp_path, monkeypatch):
    def refuse(*_, **__):
        pytest.fail("This example uses the network. Give a reason in NOT_RUN.")

    for owner, name in [(socket, "getaddrinfo"), (socket.socket, "bind"), (socket.socket, "connect")]:
        monkeypatch.setattr(owner, name, refuse)
    monkeypatch.chdir(tmp_path)
    return Reader(cli, capsys)


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content, encoding="utf-8")


def to_run(page):
    return [example for example in examples_on(page) if example.name not in NOT_RUN]


EXAMPLES = {example.name: example for page in PAGES for example in examples_on(page)}


@pytest.mark.parametrize("page", [page for page in PAGES if to_run(page)])
def test_a_page_can_be_followed(reader, page):
    write(FILES.get(page, {}))
    for example in to_run(page):
        try:
            result = reader.follow(example)
            if example.name in RESULTS:
                assert RESULTS[example.name](result), result
        except BaseException as error:
            error.add_note(f"In {PAGES[page].name}: {example.name}")
            raise


@pytest.mark.parametrize("name", [name for name in NOT_RUN if name.startswith("statelab ")])
def test_a_command_that_is_not_run_parses(name):
    command, words = typer.main.get_command(_application()), words_of(EXAMPLES[name])[1:]
    while hasattr(command, "commands") and words and not words[0].startswith("-"):
        command = command.commands[words.pop(0)]
    assert command.make_context(name, words).args == []


def test_the_tables_here_name_only_examples_that_the_manual_has():
    assert (FILLED_IN.keys() | NOT_RUN.keys() | RESULTS.keys()) - EXAMPLES.keys() == set()
    assert NOT_RUN.keys() & RESULTS.keys() == set()


# The table of commands in docs/reference/usage.md: each row's command → one that can be typed after those above it.
ROWS = {
    "fsm learn TRACES [--test FILE]": "fsm learn task:1 --out counter.json",
    "fsm predict MODEL FILE [--out FILE.csv]": "fsm predict counter.json pairs.txt",
    "fsm pictures [--rule RULE]": "fsm pictures --steps 5 --restarts 1",
    "fsm model SEQUENCES [--test FILE]": "fsm model builtin:reber --steps 10",
    "fsm sample MACHINE --out FILE": "fsm sample counter.json --out walks.jsonl",
    "fsm query TARGET": "fsm query builtin:tomita-1",
    "fsm diff A B": "fsm diff builtin:tomita-1 builtin:tomita-2",
    "fsm convert MACHINE --out FILE": "fsm convert counter.json --out counter.dot",
    "fsm mark TARGET ANSWERS… [--out FILE.csv]": "fsm mark counter.json counter.dot",
    "corpus inspect FILE": "corpus inspect topics.csv",
    "corpus index FILES… --out DIR": "corpus index topics.csv --out index",
    "tm train TRAIN [--test FILE]": "tm train plants.csv --test plants.csv --epochs 2 --out model.statelab",
    "tm predict MODEL FILE [--out FILE.csv]": "tm predict model.statelab plants.csv",
    "tm rules MODEL --out FILE [--last-epoch]": "tm rules model.statelab --out rules.json --last-epoch",
    "tm embed CORPUS --word W": "tm embed topics.csv --word ship",
    "tm vectors CORPUS --out FILE": "tm vectors topics.csv --most-frequent 50 --out some.vectors",
    "tm neighbours FILE WORD": "tm neighbours some.vectors ship",
    "tm similarity CORPUS PAIRS": "tm similarity topics.csv pairs.csv",
    "figure RUN NAME --out FILE": "figure model.statelab confusion --out confusion.pdf",
    "tune DATA --learner NAME --trials N --out DIR": "tune topics.csv --learner classifier --trials 2 --out search",
    "sweep SPEC.toml --out DIR": "sweep sweep.toml --out results",
    "reproduce NAME [--full] [--seeds N] [--word W] [--out FILE]": "reproduce tasks --seeds 1",
}


def keys_in(answer):
    """Also those of the objects within it."""
    if not isinstance(answer, dict):
        return set()
    return set(answer).union(*map(keys_in, answer.values()))


def test_each_command_prints_the_json_keys_that_the_manual_lists(reader):
    plants = "height,label\n" + "".join(f"{row % 7 + 1}.5,moss\n{row % 9 + 20}.5,fern\n" for row in range(20))
    write(FILES["performance"] | FILES["dashboard"] | {"plants.csv": plants, "pairs.txt": "In: 111\nOut: 110\n"})
    missing = {}
    for (command,), keys in table_on("usage", "| Command | Main JSON keys |"):
        answer = reader.follow(Example("sh", f"statelab {ROWS[command]} --json"))
        missing[command] = set(keys) - keys_in(answer)
    assert missing == {command: set() for command in ROWS}


def test_examples_are_found_in_lists_and_sentences_and_across_lines():
    page = "Type `statelab a`.\n\n1. Then:\n   ```sh\n   statelab b \\\n   --c\n   ```\n```python\nx = (\n1)\nx\n```"
    assert examples_in(page) == [
        ("sh", "statelab a"),
        ("sh", "statelab b --c"),
        ("python", "x = (\n1)"),
        ("python", "x"),
    ]


@pytest.mark.parametrize("block", ["```bash\nstatelab fsm learn task:0\n```", "```sh\npip install .\n```"])
def test_an_example_that_cannot_be_run_fails(reader, block):
    with pytest.raises(pytest.fail.Exception, match="give a reason in NOT_RUN"):
        reader.follow(*examples_in(block))
