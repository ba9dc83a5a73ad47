"""Made-up files with the columns of well-known ones. Each is read rightly or asked about, however it is saved."""

import random
import re

import pytest

from engines.files.questions import Question
from statelab.data.files import MemoryFile
from statelab.learners import CLASSIFIER, FSM
from statelab.learners.commands import for_data
from tests.file_makers import table
from tests.support import upload

pytestmark = pytest.mark.slow

ROWS = 120
WORDS = ["the", "a", "we", "it", "was", "not", "very", "room", "food", "bag", "flight", "late", "lost", "kind", "slow"]
KINDS = {
    "row": lambda row, chance: row + 1,
    "drawn": lambda row, chance: row * 151 % 401,  # a sample of numbered rows
    "real": lambda row, chance: round(chance.uniform(1, 90), 2),
    "whole": lambda row, chance: chance.randint(18, 900),
    "bit": lambda row, chance: chance.randint(0, 1),
    "few": lambda row, chance: chance.randint(1, 4),
    "code": lambda row, chance: f"{chance.randrange(10**4):04}-{chance.choice(WORDS).upper()}",
    "name": lambda row, chance: f"Doe{row}, Mr. {chance.choice(WORDS).title()}",
    "text": lambda row, chance: " ".join(chance.choices([*WORDS, "well,"], k=chance.randint(6, 20))),
    "time": lambda row, chance: f"2026-03-{13 + row // 60} 09:{row % 60:02}:00",
}

# A column is `name:kind` or `name:value|value`; `name:=other` is the other column under other names.
# Then comes the label, with a question mark where it is asked for, and what is left out.
SHAPES = {
    "titanic": (
        "PassengerId:row Survived:bit Pclass:few Name:name Sex:male|female Age:real Ticket:code Embarked:S|C|Q",
        "Survived",
        "PassengerId Name Ticket",
    ),
    "tidy titanic": (
        "survived:bit sex:m|f age:real class:1st|2nd|3rd alive:=survived alone:True|False",
        "survived?",
        "alive",
    ),
    "counted titanic": ("Class:1st|2nd|Crew Sex:Male|Female Age:Child|Adult Died:No|Yes", "Died?", ""),
    "full titanic": ("pclass:few survived:bit name:text sex:m|f age:real body:||||12 port:S|C", "survived?", "name"),
    "risks": ("amount:real risk:low|mid|high months:whole job:clerk|cook|pilot", "risk?", ""),
    "clothes": ("review:text rating:few recommended:bit", "recommended?", "rating"),
    "mushrooms": ("class:e|p cap:x|b|s bruises:t|f odor:a|l|n|? habitat:g|m|u|d", "class", ""),
    "other mushrooms": ("poisonous:e|p cap:x|b|s bruises:t|f odor:a|l|n habitat:g|m|u|d", "poisonous?", ""),
    "adult": ("age:whole workclass:Private|State|? sex:Male|Female hours:whole income:<=50K|>50K", "income?", ""),
    "loans": ("balance:low|high|unknown months:whole default:1|2 phone:yes|none job:a|b|c", "default?", ""),
    "loan status": (
        "Loan_ID:code Married:Yes|No Income:whole Area:Urban|Rural Loan_Status:Y|N",
        "Loan_Status?",
        "Loan_ID",
    ),
    "bank": ("age:whole job:admin.|services|retired default:no|yes poutcome:failure|unknown y:no|yes", "y", ""),
    "penguins": ("species:Adelie|Gentoo|Chinstrap island:Dream|Biscoe bill:real sex:male|female|NA", "species", ""),
    "heart": ("age:whole sex:bit cp:few chol:whole oldpeak:real thal:few target:bit", "target", ""),
    "cancer": ("id:whole diagnosis:M|B radius:real texture:real", "diagnosis", "id"),
    "iris": ("Id:row length:real width:real target:few Species:=target", "target", "Id Species"),
    "wine": ("acidity:real sugar:real alcohol:real quality:few", "quality", ""),
    "churn": ("customerID:code gender:F|M Partner:Yes|No charges:real Churn:Yes|No", "Churn", "customerID"),
    "airline": ("Gender:F|M Class:Eco|Business delay:whole satisfaction:neutral|satisfied", "satisfaction?", ""),
    "rain": ("Date:time Place:a|b|c Temp:real RainToday:Yes|No RainTomorrow:Yes|No", "RainTomorrow?", "Date"),
    "returns": ("price:real returned:kept|back weight:real category:toys|books|food", "returned?", ""),
    "specimens": ("width:real specimen:drawn depth:real label:a|b", "label", "specimen"),
    "houses": ("bedrooms:few area:real price:real", "price", ""),
    "fish": ("weight:real species:bream|pike length:real", "species", ""),
    "sms": ("v1:ham|spam v2:text", "v1", ""),
    "tweets": (
        "tweet_id:code airline_sentiment:negative|neutral|positive airline:A|B|C text:text created:time",
        "airline_sentiment?",
        "tweet_id airline created",
    ),
    "disasters": ("id:row keyword:fire|flood|storm text:text target:bit", "target", "id keyword"),
    "reviews": ("category:books|toys rating:few review:text", "rating?", "category"),
}
LOGS = {
    "process": ("Case_ID:a|b|c|d Activity:open|close Resource:ann|bob Complete:time Result:ok|no", None, "Resource"),
    "xes": ("case:concept:name:a|b|c|d concept:name:open|close time:timestamp:time result:ok|no", None, ""),
    "web": ("logged:time ip:a|b|c|d request:GET|POST response:200|404 bytes:real", "session_column", "bytes"),
    "shop": ("user:ann|bob basket:a|b|c|d at:time action:add|pay result:ok|no", "session_column", "user"),
}


def rows_of(shape):
    chance, columns = random.Random(shape), {}
    for name, kind in (column.rsplit(":", 1) for column in shape.split()):
        if kind.startswith("="):
            columns[name] = [f"is{value}" for value in columns[kind[1:]]]
        else:
            columns[name] = [
                KINDS[kind](row, chance) if kind in KINDS else chance.choice(kind.split("|")) for row in range(ROWS)
            ]
    return [list(columns), *zip(*columns.values(), strict=True)]


def in_europe(rows):
    def cell(value):
        text = str(value).replace(".", ",") if isinstance(value, float) else str(value)
        return re.sub(r"(\d{4})-(\d\d)-(\d\d) ", r"\3.\2.\1 ", text)

    return table([["Export, March"], [], *(map(cell, row) for row in rows)], delimiter=";")


SAVED = {
    "plain": table,
    "in Europe": in_europe,
    "padded tabs": lambda rows: table([[f" {cell}\xa0" for cell in row] for row in rows], delimiter="\t"),
}


def read(learner, content, **flags):
    file = MemoryFile.holding(upload("data.csv", content))
    return for_data(learner, [file.name], flags, lambda _: file)[1].read()


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", SHAPES)
def test_a_table_or_corpus(name, saved):
    shape, label, left_out = SHAPES[name]
    content, flags = SAVED[saved](rows_of(shape)), {}
    if label.endswith("?"):
        with pytest.raises(Question) as asked:
            read(CLASSIFIER, content)
        flags = {"label_column": label[:-1]}
        assert label[:-1] in [candidate.value for candidate in asked.value.candidates[:2]]
    loaded = read(CLASSIFIER, content, **flags)
    assert loaded.how_read.having("label") == [label.removesuffix("?")]
    assert list(loaded.how_read.left_out) == left_out.split()
    assert loaded.data.fingerprint == read(CLASSIFIER, table(rows_of(shape)), **flags).data.fingerprint
    assert len(loaded.data) == ROWS


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", LOGS)
def test_a_log(name, saved):
    shape, option, left_out = LOGS[name]
    header, *events = rows_of(shape)
    content, flags = SAVED[saved]([header, *reversed(events)]), {}
    if option:
        with pytest.raises(Question) as asked:
            read(FSM, content)
        flags = {option: re.search(r"(\w+):a\|b\|c\|d", shape)[1]}
        assert (option, flags[option]) in [candidate[:2] for candidate in asked.value.candidates]
    loaded = read(FSM, content, **flags)
    assert (len(loaded.data), list(loaded.how_read.left_out)) == (4, left_out.split())
    assert set(loaded.data.pairs) == set(read(FSM, table([header, *events]), **flags).data.pairs)
