from playwright.sync_api import expect

from benchmarks.support.driving import finish, panel
from tests.browser.actions import enter, rerunning, serious_faults, tab

PAIRS = "aaabb → ab\nabbb → ab\nbbaab → bab\nbaa → ba\nabaab → abab\nbbabba → baba"


def test_pairs_of_unequal_length_are_offered_rewriting_and_a_new_string_is_tried(visit):
    page = visit("playground")
    enter(page, "Input and output lines", PAIRS)
    expect(page.get_by_text("line 1: is 'aaabb' to be rewritten as 'ab'")).to_be_visible()
    rerunning(page, page.get_by_role("button", name="Learn to rewrite").click)
    finish(page)
    expect(panel(page, "verdict")).to_contain_text("A machine with 3 states gets all 6 pairs right")
    expect(panel(page, "tape").locator("tr").nth(1).locator("td")).to_have_text([*"a··b·", "·"])
    for name in ("verdict", "tape", "machine", "timeline"):
        expect(panel(page, name)).to_be_in_viewport(ratio=1)
    assert serious_faults(page) == []

    tab(page, "Try the machine")
    enter(page, "New input", "bbbaaaabbab")
    expect(panel(page, "trial")).to_contain_text("bbbaaaabbab becomes babab")

    reopened = visit(page.url)
    finish(reopened)
    expect(panel(reopened, "verdict")).to_contain_text("all 6 pairs right")


def test_a_list_of_words_is_offered_the_sequence_learner_too_and_pairs_with_arrows_are_not(visit):
    page = visit("playground")
    offers = [page.get_by_role("button", name=name) for name in ("Learn to rewrite", "No outputs?")]
    enter(page, "Input and output lines", "apple\nbanana\ncherry\nfig")
    for offer in offers:
        expect(offer).to_be_visible()
    enter(page, "Input and output lines", "fly → flies")
    expect(page.get_by_text("is 'fly' to be rewritten as 'flies'")).to_be_visible()
    expect(offers[1]).to_have_count(0)
