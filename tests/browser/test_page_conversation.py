import json

import pytest
from browsing import (
    FACT,
    NEEDS_RESEARCH,
    OPENING,
    PLAN,
    at_rest,
    button,
    events,
    say,
    start,
    start_approved,
    stored,
)
from fake_openai import REPLY
from playwright.sync_api import expect

from segue.state import vocabulary
from segue.state.vocabulary import PURPOSE

pytestmark = pytest.mark.live


def test_one_thread_from_the_terminal_to_the_browser_and_back(page, server):
    opening = f"{OPENING} in the archive"
    thread = json.loads(server.cli("send", opening, "--json"))["thread_id"]
    start_approved(page, server)
    expect(page.locator("#threads > *").first).to_have_text("Awaiting review")
    expect(page.locator("#threads a").first).to_contain_text(opening)
    page.locator("#threads a").first.click()

    page.get_by_label("Domain").select_option("web")
    page.get_by_label("Entities").fill("archive, Search ,")
    button(page, "Apply changes").click()
    expect(page.locator("#context .domain dd")).to_have_text("Web")
    expect(page.locator("#context")).to_contain_text("In review")
    server.fake.script.append("Index the archive first.")
    button(page, "Approve").click()
    expect(page.locator(".turn.ai").last).to_have_text("Index the archive first.")
    expect(page.locator("#context")).to_contain_text("Approved")

    # The card's offset counts code points, and each of these is two units in JavaScript.
    server.fake.script += ["A first take 🔐🔐 on it.", PLAN, f"{FACT} [1]."]
    say(page, NEEDS_RESEARCH)
    card = page.get_by_role("region", name="Run the research specialist?")
    expect(card).to_contain_text("% confidence")
    expect(page.locator(".turn.ai > .prose").last).to_have_text("A first take 🔐🔐 on it.")
    inflection = stored(page, server)["suggestion"]["inflection"]
    expect(card).to_contain_text(inflection["reasoning"])
    expect(card.get_by_role("heading")).to_have_text(inflection["suggested_topic"], ignore_case=True)
    button(page, "Run agent").click()

    report = page.locator(".artifact")
    button(page, "Citation 1").click()
    expect(page.locator("#sheet blockquote")).to_contain_text(FACT)
    expect(page.locator("#sheet")).to_contain_text("encryption.md")
    button(page, "Close").click()
    with page.expect_download() as download:
        button(page, "Download").click()
    assert download.value.path().read_text() == stored(page, server)["artifacts"][0]["markdown"]
    button(page, "Helpful").click()
    expect(button(page, "Helpful")).to_have_attribute("aria-pressed", "true")
    assert [given["feedback"] for given in events(page, server, "feedback")] == ["helpful"]
    report.get_by_role("heading", level=2).click()
    expect(button(page, "Download")).to_be_hidden()

    turn = json.loads(server.cli("send", "correction: complexity=simple", "-t", thread, "--json"))
    assert turn["route"] == "research"
    assert turn["context"] == {
        "domain": "web",
        "intent": "new_feature",
        "complexity": "simple",
        "entities": ["archive", "search"],
        "approved": True,
    }
    expect(page.locator("#context .complexity dd")).to_have_text("Simple")


def test_an_approval_is_for_the_version_on_screen(page, server):
    start(page, server)
    page.route("**/threads/search", lambda _route: None)  # The page hears of no change.
    other = page.context.new_page()
    other.goto(page.url)
    say(other, "refine: domain=game")
    expect(other.locator("#context .domain dd")).to_have_text("Game")
    at_rest(other)

    button(page, "Approve").click()
    expect(page.get_by_text("That decision was for an earlier version.")).to_be_visible()
    expect(page.get_by_label("Domain")).to_have_value("game")
    assert stored(page, server)["approved_version"] is None


def test_a_reply_shows_as_it_streams_and_the_context_can_be_corrected(page, server):
    start(page, server)
    server.fake.token_latency = 0.05
    server.fake.script.append("word " * 2000)
    button(page, "Approve").click()
    expect(page.locator(".turn.live")).to_contain_text("word word word")
    button(page, "Cancel").click()
    expect(page.get_by_text("This turn has not finished")).to_be_visible()

    button(page, "Edit the context").click()
    page.get_by_label("Intent").select_option("refactor")
    button(page, "Save").click()
    expect(page.locator("#context .intent dd")).to_have_text("Refactor")
    expect(page.locator("#context")).to_contain_text("Approved")
    expect(page.get_by_text("This turn has not finished")).to_be_hidden()


@pytest.mark.parametrize(
    ("moves_on", "answer", "outcome"),
    [
        (False, "Continue chatting", "declined"),
        (True, "Continue chatting", "declined"),
        (True, "Run agent", "accepted"),
        (False, None, "accepted"),
    ],
)
def test_a_card_is_answered_by_button_or_in_words(page, server, moves_on, answer, outcome):
    start_approved(page, server)
    say(page, NEEDS_RESEARCH)
    expect(page.locator(".suggestion")).to_be_visible()
    if moves_on:
        server.fake.script.append("Blue ink on paper. Shall I write another?")
        say(page, "Write a haiku about our logo")
        expect(page.locator(".turn.ai").last).to_contain_text("Shall I write another?")
    if answer:
        button(page, answer).click()
    else:
        say(page, "yes please")
    expect(page.locator(".past")).to_contain_text(outcome)
    at_rest(page)
    expect(page.locator(".artifact")).to_have_count(int(outcome == "accepted"))


def test_by_keyboard_alone(page, server):
    keys = page.keyboard

    def tab_to(target, key="Shift+Tab"):
        for _ in range(15):
            if target.evaluate("element => element === document.activeElement"):
                return
            keys.press(key)
        pytest.fail(f"The keyboard does not reach {target}.")

    page.goto(server.page)
    expect(page.get_by_label("Message", exact=True)).to_be_focused()
    keys.type(OPENING)
    keys.press("Shift+Enter")
    keys.type("It is for lawyers")
    keys.press("Enter")
    tab_to(page.get_by_label("Domain"))
    keys.type("w")
    tab_to(button(page, "Apply changes"), "Tab")
    at_rest(page)
    keys.press("Enter")
    expect(page.locator("#context .domain dd")).to_have_text("Web")
    expect(button(page, "Approve")).to_be_focused()
    at_rest(page)
    keys.press("Enter")
    expect(page.locator(".turn.ai").last).to_have_text(REPLY)
    at_rest(page)

    server.fake.script += [PLAN, f"{FACT} [1]."]
    keys.type("/research How are volumes encrypted?")
    keys.press("Enter")
    tab_to(button(page, "Citation 1"))
    keys.press("Enter")
    expect(page.locator("#sheet blockquote")).to_contain_text(FACT)
    keys.press("Escape")
    expect(button(page, "Citation 1")).to_be_focused()
    assert stored(page, server)["messages"][0]["content"] == f"{OPENING}\nIt is for lawyers"


def test_at_phone_width(page, server):
    page.set_viewport_size({"width": 340, "height": 640})
    start(page, server, f"{OPENING} {'x' * 200}")
    server.fake.script.append(f"{'| a heading ' * 12}|\n{'|--:' * 12}|\n\n```\n{'code ' * 60}\n```")
    button(page, "Approve").click()
    expect(page.get_by_role("table")).to_be_visible()
    say(page, NEEDS_RESEARCH)
    expect(button(page, "Run agent")).to_be_in_viewport(ratio=1)
    expect(page.locator("#context .domain dd")).to_be_in_viewport(ratio=1)
    for selector in ("html", "#scroller", "#masthead", "#composer"):
        assert page.locator(selector).evaluate("box => box.scrollWidth <= box.clientWidth"), selector

    expect(page.get_by_role("link", name="New thread")).to_be_hidden()
    button(page, "Threads").click()
    page.get_by_role("link", name="New thread").click()
    expect(page.get_by_role("heading", name="What are you building?")).to_be_visible()
    expect(page.get_by_role("navigation")).to_be_hidden()


def test_the_page_has_the_same_vocabulary_as_the_graph(page, server):
    page.goto(server.page)
    words = page.evaluate("async () => JSON.parse(JSON.stringify(await import('/app/vocabulary.js')))")
    ours = {name: getattr(vocabulary, name) for name in ("AGENTS", "CONTEXT_VALUES", "FEEDBACK")}
    assert words == json.loads(json.dumps({**ours, "PURPOSE": PURPOSE}))
