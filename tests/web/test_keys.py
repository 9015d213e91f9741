"""A decision lands on the link that was seen, and nothing typed or ticked is lost."""

import pytest
from playwright.sync_api import expect
from web_server import button, press, settled, sign_in

KEY = "(key) => document.body.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true}))"
QUEUE = "/queue?relation=implementedBy"


@pytest.fixture
def served(page, demo, serve):
    sign_in(page, started := serve(), QUEUE, "reviewer")
    return started


def shown(page):
    return page.locator("[data-link]").get_attribute("data-link")


def decided(project):
    return {link.id: link.status for link in project.links() if link.decided_by}


def test_no_key_decides_a_link_that_nobody_has_had_time_to_see(page, demo, served):
    first = shown(page)
    page.evaluate(
        f"new MutationObserver(() => setTimeout({KEY}, 0, 'a'))"
        ".observe(document.body, {childList: true})"
    )
    press(page, "r", "Rejected")
    assert decided(demo) == {first: "rejected"}


def test_enter_decides_nothing_when_held_down_or_pressed_on_a_tick(page, demo, served):
    first = shown(page)
    page.locator("#approve").focus()
    for _ in range(2):
        page.keyboard.down("Enter")
        settled(page)
    page.keyboard.up("Enter")
    page.locator(".waiting li input").first.check()
    press(page, "Enter")
    assert decided(demo) == {first: "approved"}


def test_undo_waits_for_the_decision_that_it_follows_at_once(page, demo, served):
    first = shown(page)
    press(page, "a")
    page.evaluate(f"['a', 'u'].forEach({KEY})")
    expect(page.locator("#toast")).to_contain_text("Undone. It was: Approved")
    settled(page)
    assert decided(demo) == {first: "approved"}

    demo.as_user("ann").reject(second := shown(page))
    page.evaluate(f"['a', 'u'].forEach({KEY})")
    expect(page.locator("#toast")).to_contain_text("ann has rejected")
    settled(page)
    assert "409" in page.errors.pop()
    assert decided(demo) == {first: "approved", second: "rejected"}


def test_what_the_links_page_has_undone_is_not_undone_twice(page, demo, served):
    demo.approve(first := shown(page))
    page.goto(f"{served.url}/links/{first}")
    press(page, "r", "Rejected")
    press(page, "u")
    page.goto(served.url + QUEUE)
    press(page, "u", "nothing to undo")
    assert decided(demo) == {first: "approved"}


def test_a_note_outlives_a_look_elsewhere_and_goes_with_a_changed_relation(page, demo, served):
    page.goto(f"{served.url}/queue?relation=requires")
    first, note = shown(page), page.get_by_label("Note", exact=True)
    note.fill("the other way round")
    press(page, "Escape")
    press(page, "s")
    expect(note).to_have_value("")
    press(page, "b")
    page.locator(".end a").first.click()
    page.wait_for_url("**/items/*")
    page.go_back()
    expect(note).to_have_value("the other way round")
    press(page, "c")
    press(page, "1", "Approved")
    assert [entry.note for entry in demo.link_detail(first).history] == ["the other way round"]
    press(page, "u", "Undone")
    expect(note).to_have_value("")


def test_a_note_outlives_the_end_of_the_session(page, demo, served):
    first = shown(page)
    page.get_by_label("Note", exact=True).fill("seen")
    token = served.token("reviewer")
    page.locator("#approve").click()
    page.get_by_label("Your token").fill(token)
    assert all("401" in page.errors.pop() for _ in ("the decision", "the page"))
    button(page, "Sign in").click()
    page.locator("#approve").click()
    expect(page.locator("#toast")).to_contain_text("Approved")
    assert [entry.note for entry in demo.link_detail(first).history] == ["seen"]


def test_ticks_wordings_and_names_outlive_other_decisions_and_refusals(page, demo, served):
    ticked = page.locator(".waiting li input").nth(3)
    key = ticked.get_attribute("value")
    ticked.check()
    press(page, "s")
    button(page, "Reject ticked").click()
    expect(page.locator("#toast")).to_contain_text("Rejected")
    assert decided(demo) == {key: "rejected"}

    page.goto(f"{served.url}/needs")
    wordings = page.get_by_label("Wording of the requirement")
    wordings.nth(1).fill("Statements shall open in 2 s.")
    button(page, "Reject").first.click()
    expect(wordings.first).to_have_value("Statements shall open in 2 s.")

    page.goto(f"{served.url}/items/AUTH-7")
    page.get_by_label("The other end").fill("AUTH-99")
    press(page, "Enter", "nothing is called AUTH-99")
    assert "404" in page.errors.pop()
    assert page.get_by_label("The other end").input_value() == "AUTH-99"


def test_tab_begins_at_the_top_and_back_shows_the_page_before(page, served):
    page.keyboard.press("Tab")
    expect(page.get_by_text("Skip to the content")).to_be_focused()
    page.goto(f"{served.url}/#main")
    button(page, "Report").click()
    expect(page.get_by_role("link", name="Download report.html")).to_be_visible()
    page.evaluate("history.back()")
    expect(page.locator("h1")).to_have_text("Overview")
