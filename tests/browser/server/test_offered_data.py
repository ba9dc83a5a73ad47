"""A server with a folder of data: a lecturer's link opens the same run for a student, who uploads nothing."""

import re

from playwright.sync_api import expect

from benchmarks.support import driving
from benchmarks.support.driving import settle
from statelab.data.folder.root import DATA_FOLDER
from tests.browser.actions import choose, navigate, serious_faults

PLURALS = "input,output\nfly,flies\ncat,cats\ndog,dogs\ncity,cities\nbus,buses\n"


def test_a_link_names_the_classs_data_and_how_to_read_it(visit, tmp_path):
    (week := tmp_path / "week 1").mkdir()
    (week / 'the "plurals".csv').write_text(PLURALS)
    name = 'week 1/the "plurals".csv'
    with driving.server({DATA_FOLDER: str(tmp_path)}) as server:
        lecturer = visit(f"{server.url}/playground?data=upload&traces_file={name}")
        settle(lecturer)
        lecturer.locator(".lab-answer", has_text="transducer").click()
        expect(lecturer).to_have_url(re.compile("kind=transducer"))

        student = visit(lecturer.url)
        lecturer.close()
        expect(student.locator(".lab-data-line")).to_contain_text(f"{name}: 5 pairs")
        assert tmp_path.name not in student.content()

        (week / "delay.csv").write_text("input,output,room\n0110,0011,east\n")
        student.goto(f"{server.url}/playground?data=upload&traces_file=week 1/delay.csv")
        expect(student.locator(".lab-data-line")).to_contain_text("week 1/delay.csv: 1 trace")
        choose(student, "Examples", f"{name} (on this server)")
        expect(student.locator(".lab-data-line")).to_contain_text(f"{name}: 5 pairs")

        navigate(student, "Data")
        student.locator(".lab-set", has_text="delay.csv").click()
        expect(student.get_by_text("1 trace with 2 inputs")).to_be_visible()
        expect(student.get_by_text("Delete", exact=True)).to_have_count(0)
        expect(student.locator(".lab-role", has_text="unused")).to_be_visible()
        assert serious_faults(student) == []
        student.close()
