"""Sizes, formats and users' own text, from Python and from the command line."""

import csv
import io
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import statelab
from engines.errors import InputError
from engines.fsm.model.machine import Machine, Transition
from statelab.exports import export_machine
from statelab.figures import data_sets
from statelab.figures.fsm import machines
from statelab.figures.panel import axis, explained, label, line, plot
from statelab.paper import converting, fonts
from statelab.paper.files import figure_file
from statelab.paper.size import PaperSize
from tests.statelab.paper.reading import on_paper
from tests.support import random_machine

pytestmark = pytest.mark.slow

FIXTURES = Path(__file__).parents[2] / "fixtures"
COLUMN = PaperSize.of("column")
LABELS = ["<b>x</b>", "<img src=x>", "&lt;", "$x^2$", "_under", "привет", "你好世界", "한국어", "=1+1"]


def texts(svg):
    return ["".join(each.itertext()) for each in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def table(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


def labelled(names):
    """The same names on an axis, in a legend, and in a diagram."""
    curves = [line(label(name), [0, 1], [at, at], "#000000") for at, name in enumerate(names)]
    machine = Machine(tuple(names), tuple(Transition(name, "a", "b", names[0]) for name in names))
    bars = data_sets.balance(names[0], dict.fromkeys(names, 3), "rows")
    return [bars, plot("Lines", curves, axis("x"), axis("y")), machines.hard(machine)]


@pytest.mark.parametrize("panel", labelled(LABELS), ids=["axis", "legend", "diagram"])
def test_users_labels_stay_text_in_any_script(panel):
    svg, pdf, numbers = (figure_file(panel, format_, PaperSize.of("page")).content for format_ in ("svg", "pdf", "csv"))
    assert set(LABELS) <= set(texts(svg))
    assert b"<img" not in svg
    assert [name for name in LABELS if name.replace(" ", "") not in on_paper(pdf).text] == []
    cells = {cell for row in table(numbers) for cell in row}
    assert {*LABELS[:-1], "'=1+1"} <= cells
    assert "=1+1" not in cells


def test_a_letter_that_no_font_has_is_refused_and_not_drawn_as_a_box(monkeypatch):
    monkeypatch.setattr(fonts.font_manager, "findSystemFonts", list)
    for panel in labelled(["ok", "ภาษา", "a\x00b"]):
        assert "ภาษา" in texts(figure_file(panel, "svg", COLUMN).content)
        for format_ in ("pdf", "png"):
            with pytest.raises(InputError, match=r"has the letters .*ภ.* Choose SVG"):
                figure_file(panel, format_, COLUMN)


@pytest.mark.parametrize("panel", labelled(["a", "b"])[1:], ids=["plot", "picture"])
@pytest.mark.parametrize(("size", "expected"), [(("slide",), (254, 143)), (("4in", "7cm"), (101.6, 70))])
def test_a_file_has_the_size_that_was_asked_for(panel, size, expected):
    panel = explained(panel, "What to see.")
    svg, pdf, png = (figure_file(panel, each, PaperSize.of(*size), True).content for each in ("svg", "pdf", "png"))
    picture = Image.open(io.BytesIO(png)).convert("RGBA")
    sides = [float(ElementTree.fromstring(svg).get(side)[:-2]) * 25.4 / 72 for side in ("width", "height")]
    for found in (sides, on_paper(pdf)[:2], [side * 25.4 / 300 for side in picture.size]):
        assert tuple(found) == pytest.approx(expected, abs=0.15)
    assert picture.getpixel((0, 0)) == (255, 255, 255, 255)
    assert "What to see." in texts(svg)
    assert "What to see." not in texts(figure_file(panel, "svg", COLUMN).content)


@pytest.mark.parametrize("width", ["wide", "", "nan", float("inf"), -85, 3.3, "1e9", "99999"])
def test_a_bad_size_is_refused(width):
    with pytest.raises(InputError, match="Give 40 to 600 mm"):
        PaperSize.of(width)


def test_a_busy_machine_is_printed_in_full_and_the_advised_width_can_be_read():
    machine = random_machine(7, 5, 3, 0)
    pdf, advice = figure_file(machines.hard(machine), "pdf", COLUMN)
    assert on_paper(pdf).text.count("in") - on_paper(pdf).text.count("machine") == len(machine.transitions)
    assert f"letters are {on_paper(pdf).smallest_letters:.1f} pt" in advice
    pdf, advice = figure_file(machines.hard(machine), "pdf", PaperSize.of(advice.split()[-2]))
    assert (advice, on_paper(pdf).smallest_letters >= 6) == ("", True)


def test_names_that_overlap_are_warned_of():
    bars = data_sets.balance("Labels", {f"class {at}": 1 for at in range(20)}, "rows")
    assert figure_file(bars, "svg", COLUMN).advice == ""
    assert "overlap" in figure_file(bars, "svg", PaperSize.of(85, 40)).advice


def test_columns_too_narrow_for_their_names_are_numbered():
    names = [f"a long name of class {at}" for at in range(20)]
    cells = {"type": "heatmap", "z": np.eye(20), "colorscale": [[0, "#ffffff"], [1, "#000000"]]}
    matrix = plot("Confusion", [cells], axis("answer", names), axis("truth", names))
    narrow, wide = (figure_file(matrix, "svg", PaperSize.of(width)) for width in ("column", "page"))
    assert (narrow.advice, wide.advice) == ("", "")
    assert "#1" in texts(narrow.content)
    assert "19\xa0#20" in "".join(texts(narrow.content))
    assert "#" not in "".join(texts(wide.content))


@pytest.mark.parametrize("word", ["horror", "war"])  # their best words lie in a corner, and where the signs stand
def test_a_state_space_names_its_highest_words_in_one_column(tmp_path, word):
    run = statelab.embed_word("builtin:reviews", word)
    for suffix in ("svg", "csv"):
        run.save_figure("state_space", tmp_path / f"states.{suffix}")
    rows = [row for row in table((tmp_path / "states.csv").read_bytes())[1:] if row[1] != word]
    highest = sorted(rows, key=lambda row: -float(row[2]))[:4]
    assert {row[1] for row in highest} <= set(texts((tmp_path / "states.svg").read_bytes()))


def test_a_conversion_that_takes_too_long_is_stopped(monkeypatch):
    monkeypatch.setattr(converting, "_MOST_SECONDS", 0)
    with pytest.raises(InputError, match="takes too long"):
        figure_file(labelled(["a"])[1], "png", COLUMN)


def test_each_count_stands_beside_its_own_input():
    edges = tuple(Transition("A", symbol, "x", "A") for symbol in "56789")
    machine = replace(Machine(("A",), edges), counts=(1827, 84, 1, 2, 3))
    drawn = [text.replace("\xa0", " ") for text in texts(export_machine(machine, "svg"))]
    assert drawn == ["A", "5/x ×1,827", "6/x ×84", "7/x ×1", "8/x ×2", "9/x ×3"]
    assert "5/x ×1,827; 6/x ×84" in texts(machines.hard(machine)["svg"])


def test_the_command_and_python_write_the_same_file(cli, tmp_path):
    saved = FIXTURES / "v2-classifier.statelab"
    run = statelab.load(saved)
    assert set(cli("figure", saved, "--json")["figures"]) == {*run.figures(), *run.literal_figures()}
    for suffix in ("svg", "csv"):
        cli("figure", saved, "state_space", "--clause", 2, "--width", "9cm", "--out", tmp_path / f"a.{suffix}")
        run.save_figure("state_space", tmp_path / f"b.{suffix}", width=90, clause=2)
        assert (tmp_path / f"a.{suffix}").read_bytes() == (tmp_path / f"b.{suffix}").read_bytes()
    assert any("clause 2" in text for text in texts((tmp_path / "a.svg").read_bytes()))


def test_the_numbers_are_those_of_the_run(tmp_path):
    run = statelab.load(FIXTURES / "v2-classifier.statelab")
    run.save_figure("confusion", path := tmp_path / "numbers.csv")
    _, *rows = table(path.read_bytes())
    counts = {(run.classes.index(true), run.classes.index(guess)): int(n) for _, guess, true, n, _ in rows}
    assert counts == dict(np.ndenumerate(run.snapshot.confusion))


@pytest.mark.parametrize("kind", ["classifier", "table", "autoencoder"])
def test_the_literal_states_come_with_their_names(cli, tmp_path, kind):
    run = statelab.load(saved := FIXTURES / f"v2-{kind}.statelab")
    for _ in range(2):  # it may replace its own file
        cli("figure", saved, "state_space", "--out", path := tmp_path / "states.npz")
    for arrays in (np.load(path), run.literal_states()):
        assert np.array_equal(arrays["states"], run.snapshot.states)
        assert tuple(arrays["features"]) == run.snapshot.terms
        assert tuple(arrays["classes"]) == getattr(run, "classes", ())
    run.save_figure("state_space", path := tmp_path / "states.csv", clause=1)
    drawn = [[float(state) for state in row[2:]] for row in table(path.read_bytes())[1:]]
    assert drawn == run.snapshot.states[0, 0].T.tolist()


def test_wrong_names_and_files_are_refused_with_the_choices(cli, tmp_path):
    saved, out = FIXTURES / "v2-mealy.statelab", tmp_path / "a.pdf"
    assert "Choose from: machine, loss" in cli("figure", saved, "nope", "--out", out, fails=True)
    assert "Choose from: machine, loss" in cli("figure", saved, "--out", out, fails=True)
    assert "Give --out" in cli("figure", saved, "loss", fails=True)
    assert "Tsetlin" in cli("figure", saved, "loss", "--out", out, "--clause", 1, fails=True)
    assert ".pdf or .csv" in cli("figure", saved, "loss", "--out", tmp_path / "a.npz", fails=True)
    (data := tmp_path / "data.csv").write_text("text,label\n")
    assert "would overwrite" in cli("figure", saved, "loss", "--out", data, fails=True)
    assert list(tmp_path.iterdir()) == [data]


def test_matplotlib_loads_only_when_a_figure_is_drawn():
    script = "import sys, app, statelab.cli, statelab.api.training; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True, cwd=FIXTURES.parents[1]).split()
    assert not {"matplotlib", "vl_convert"} & set(loaded)
