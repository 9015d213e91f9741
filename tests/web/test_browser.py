"""The web app in Chromium. A console error fails any of these."""

import csv
import re
from urllib.parse import parse_qs, quote, urlsplit

import pytest
from playwright.sync_api import expect
from web_server import button, press, sign_in

from reqgraph.kg.domain import PERSON
from reqgraph.kg.editor import edit
from reqgraph.ontology.changes import Change, Proposal
from reqgraph.project.evolving import queue

MARKUP = '<img src=x onerror="document.title=1"></textarea><script>alert(1)</script> & {{7*7}}'
PAGES = """/ /import /queue /needs /needs?show=covered /needs?show=decided /ontology
/ontology/changes /ontology/history /requirements /items/PAY-2 /items/bank.auth.LoginService
/items/V-017 /items/CardReplacement /impact?of=AUTH-1 /matrices/trace?proposed=true
/matrices/dependencies /poset /plan /query /users /api"""
CONTRAST = """() => {
  const rgb = (colour) => colour.match(/[\\d.]+/g).map(Number);
  const light = (colour) => rgb(colour).slice(0, 3).map((c) => c / 255)
    .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4))
    .reduce((sum, c, at) => sum + c * [0.2126, 0.7152, 0.0722][at], 0.05);
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return rgb(colour)[3] === 0 ? behind(element.parentElement) : colour;
  };
  return [...document.querySelectorAll("#app *:not(svg *, option)")]
    .filter((e) => [...e.childNodes].some((n) => n.nodeType === 3 && n.data.trim()))
    .filter((e) => {
      const both = [light(getComputedStyle(e).color), light(behind(e))];
      return Math.max(...both) / Math.min(...both) < 4.5;
    }).map((e) => e.outerHTML.slice(0, 80));
}"""
UNNAMED = """() => [...document.querySelectorAll("input, select, textarea")]
  .filter((e) => e.checkVisibility() && !e.labels.length && !e.ariaLabel).map((e) => e.outerHTML)"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_page_is_readable_and_loads_nothing_from_elsewhere(page, shared, scheme):
    page.emulate_media(color_scheme=scheme)
    sign_in(page, shared)
    for path in PAGES.split():
        assert page.goto(shared.url + path).status == 200, path
        assert page.evaluate(CONTRAST) == page.evaluate(UNNAMED) == [], path
    assert all(address.startswith(shared.url) for address in page.requested)


def test_a_quoted_word_is_marked_though_its_stem_is_spelt_otherwise(shared):
    html = shared.client("ada").get("/queue?relation=implementedBy&words=SavingsPot").text
    assert "class <mark>Savings</mark>Pot" in html


def test_a_viewer_is_offered_no_decision(page, shared):
    sign_in(page, shared, "/queue", "viewer")
    expect(page.get_by_role("link", name="Skip S")).to_be_visible()
    expect(page.get_by_role("button", name=re.compile("Approve|Reject"))).to_have_count(0)


def test_a_new_user_imports_corrects_confirms_and_analyses(page, project, serve, write, encoder):
    table = "Nr,Description,Wording\nA-1,see below,The pump shall stop.\nA-2,ditto,It shall log.\n"
    sign_in(page, serve())
    expect(page.get_by_text("This project is empty")).to_be_visible()
    page.set_input_files("input[type=file]", write("elsewhere/spec.csv", table))
    expect(page.get_by_role("row", name="text")).to_contain_text("see below")
    page.get_by_label("text", exact=True).select_option("Wording")
    expect(page.get_by_text("The pump shall stop.")).to_be_visible()
    assert not project.exists()
    button(page, "Confirm the import").click()
    button(page, "Analyse").click()
    expect(page.get_by_role("link", name="Go to the queue")).to_be_visible()
    found = [(r.id, r.text, r.source, r.type is None) for r in project.requirements()]
    assert found[0] == ("A-1", "The pump shall stop.", "spec.csv", False)


def test_an_analysis_can_be_cancelled(page, demo, serve):
    sign_in(page, serve(), "/import")

    def cancel(_):
        button(page, "Start the analysis").click()
        expect(page.locator("progress")).to_be_visible()
        page.get_by_role("link", name="Plan").focus()
        for _ in range(2):
            page.wait_for_event("requestfinished")
        expect(page.get_by_role("link", name="Plan")).to_be_focused()
        button(page, "Cancel").click()
        expect(page.get_by_text("It was cancelled")).to_be_visible()

    demo._store.write(cancel)  # while this writes, the analysis cannot end


def test_keys_approve_reject_skip_change_and_undo(page, demo, serve):
    sign_in(page, serve(), "/queue?relation=implementedBy", "reviewer")
    expect(page.locator(".code mark").first).to_be_visible()

    def shown():
        return page.locator("[data-link]").get_attribute("data-link")

    def decided():
        return {link.id: (link.status, link.decided_by) for link in demo.links() if link.decided_by}

    first = shown()
    press(page, "a", "Approved: CARD-7 implemented by")
    skipped = shown()
    press(page, "s")
    third = shown()
    press(page, "n")
    page.keyboard.type("a wrong class\n")
    press(page, "Escape")
    press(page, "r", "Rejected")
    assert decided() == {first: ("approved", "reviewer"), third: ("rejected", "reviewer")}
    assert skipped not in (first, third)
    assert demo.link_detail(third).history[0].note == "a wrong class"
    press(page, "u", "Undone")
    press(page, "u")
    assert (shown(), decided()) == (first, {})

    page.goto(page.url.partition("?")[0] + "?relation=requires&words=PAY-10")
    turned = shown()
    press(page, "c")
    press(page, "1", "Approved: PAY-5 requires PAY-10")
    assert sorted(status for status, _ in decided().values()) == ["approved", "rejected"]
    press(page, "u", "Undone")
    assert (shown(), decided()) == (turned, {})


def test_ticked_links_are_decided_together(page, demo, serve):
    sign_in(page, serve(), "/queue?relation=triggers")
    waiting = len(demo.queue(relation="triggers"))
    page.get_by_label("Tick all on this page").check()
    page.locator("[name='ids[]'][type=checkbox]").first.uncheck()
    button(page, "Reject ticked").click()
    expect(page.locator("#toast")).to_contain_text(f"Rejected {waiting - 1}")
    assert len(demo.queue(relation="triggers")) == 1


def test_a_suspect_link_shows_what_changed_and_a_stale_page_decides_nothing(
    page, demo, serve, tmp_path
):
    def reword(old, new):
        path = tmp_path / "requirements.csv"
        path.write_text(path.read_text().replace(old, new))
        demo.import_(path)

    reword("5 times in a row", "3 times in a row")
    sign_in(page, serve(), "/queue?only=suspect")
    assert page.locator("del, ins").all_inner_texts() == ["5", "3"]
    reword("3 times in a row", "9 times in a row")
    press(page, "a", "An end has changed")
    assert "409" in page.errors.pop()
    assert page.locator("del, ins").all_inner_texts() == ["5", "9"]
    reword("9 times in a row", "7 times in a row")
    page.get_by_label("Tick all on this page").check()
    button(page, "Approve ticked").focus()
    press(page, "Enter", "An end has changed")
    assert "409" in page.errors.pop()
    press(page, "a", "Approved")
    assert len(demo.links(suspect=True)) == 2


def test_part_of_an_ontology_change_is_approved_and_another_edited(page, demo, serve):
    names = "Card limits", "Card design", "Card delivery"
    bundle = [
        Proposal(Change("addFeature", n, target="Cards"), "a model", bundle="P-1") for n in names
    ]
    edit(demo._store, lambda editor: queue(editor, bundle, PERSON))
    sign_in(page, serve(), "/ontology/changes")
    card = page.locator("article", has_text="Card limits")
    expect(card.locator("ins").first).to_contain_text("is under")
    card.get_by_label("Card design").uncheck()
    card.get_by_role("button", name="Approve ticked").click()
    expect(page.locator("#toast")).to_contain_text("Approved 2")
    card = page.locator("article", has_text="Card design")
    card.get_by_text("Edit before approving").click()
    card.get_by_label("Term").fill("Card artwork")
    button(card, "Approve as edited").click()
    expect(page.locator("#toast")).to_contain_text("Card artwork")
    terms = {term.name for term in demo.ontology.tree().terms}
    assert terms & {*names, "Card artwork"} == {"Card limits", "Card delivery", "Card artwork"}
    page.get_by_role("link", name="History").click()
    button(page.locator("li", has_text="Card artwork"), "Undo").click()
    expect(page.get_by_text("Undo: Add the feature")).to_be_visible()


def test_a_link_a_label_a_need_and_a_plan_are_made_by_hand(page, demo, serve):
    server = serve()
    sign_in(page, server, "/items/AUTH-7")
    page.get_by_label("The other end").fill("auth-1")
    button(page, "Add the link").click()
    expect(page.locator(".neighbours")).to_contain_text("AUTH-1 Password sign-in")
    page.locator("#label-quality").select_option("usability")
    button(page, "Set the quality").click()
    expect(page.get_by_text("set by a person")).to_be_visible()
    page.goto(f"{server.url}/needs")
    page.get_by_label("Wording of the requirement").first.fill("The app shall take fingerprints.")
    button(page, "Add as a requirement").first.click()
    expect(page.locator("#toast")).to_contain_text("Approved: The app shall take fingerprints.")
    page.goto(f"{server.url}/plan")
    button(page, "Make the plan").click()
    expect(page.get_by_role("heading", name="Release 1 of")).to_be_visible()
    made = {r.id: r for r in demo.requirements()}
    assert (len(made), made["AUTH-7"].quality) == (61, "usability")


@pytest.mark.both_stores
def test_both_query_languages_give_a_table_a_drawing_and_a_file(page, demo, serve, store_kind):
    texts = {
        "SPARQL": 'SELECT ?id ?to { ?r rg:id ?id ; rg:requires/rg:id ?to FILTER (?id = "AUTH-4") }',
        "Cypher": "MATCH (r {id: 'AUTH-4'})-[:REQUIRES]->(o) RETURN r.id AS id, o.id AS to",
    }
    sign_in(page, serve(), "/query", "viewer")
    for language, text in texts.items():
        page.get_by_role("link", name=language, exact=True).click()
        page.wait_for_load_state()
        page.get_by_label("Query").fill(text)
        page.keyboard.press("Control+Enter")
        expect(page.locator("td")).to_have_text(["AUTH-4", "AUTH-1"])
        with page.expect_download() as download:
            button(page, "CSV").click()
        lines = download.value.path().read_text("utf-8-sig").splitlines()
        assert list(csv.reader(lines)) == [["id", "to"], ["AUTH-4", "AUTH-1"]]
    page.get_by_role("link", name="As a drawing").click()
    expect(page.locator(".neighbours path")).to_have_text("AUTH-4 requires AUTH-1")
    links = page.get_by_role("link", name="Open in Neo4j Browser").all()
    asked = [parse_qs(urlsplit(link.get_attribute("href")).query) for link in links]
    assert [(a["cmd"], a["arg"]) for a in asked] == [(["edit"], [text])] * (store_kind == "neo4j")
    page.get_by_role("link", name="The code and tests of a requirement").click()
    page.get_by_label("$key").fill("auth-4")
    button(page, "Run").click()
    expect(page.locator("table")).to_contain_text("LoginServiceTest")


def test_markup_is_shown_as_text_everywhere(page, project, serve, write, tmp_path):
    key, cell = "<b>/..?#", '"{}"'.format(MARKUP.replace('"', '""'))
    rows = f"id,title,text,{cell},depends on\n{key},{cell},Export it.,{cell},\n"
    write("src/export.py", f"# {MARKUP}\nclass StatementExport:\n    pass\n")
    project.import_(write("r.csv", f"{rows}R-2,Statement export,{cell},x,\n"), tmp_path / "src")
    project.link("R-2", "requires", key, note=MARKUP)
    code = project.link(key, "implementedBy", "export.py")
    server = serve()
    sign_in(page, server)
    query = "/query?language=sparql&text=" + quote(f"SELECT ?t {{ ?r rg:text ?t }} # {MARKUP}")
    paths = ["/requirements", "/items/R-2", f"/items/{quote(key, safe='')}", f"/links/{code.id}"]
    paths += [f"/impact?of={quote(key)}", "/matrices/trace", "/matrices/dependencies", query]
    project.report(tmp_path / "report.html", title=MARKUP)
    for address in [server.url + path for path in paths] + [(tmp_path / "report.html").as_uri()]:
        page.goto(address)
        assert "<img src=x" in page.locator("main").text_content(), address
        assert page.locator("main img, main script").count() == 0, address
    page.goto(f"{server.url}/items/R-2")
    page.locator(".neighbours a", has_text="requires").click()
    expect(page.locator("h1")).to_contain_text(key)
