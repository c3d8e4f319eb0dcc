from uuid import uuid4

import pytest
from browsing import FACT, PLAN, at_rest, button, events, say, start_approved, stored
from fake_openai import REPLY, Hang, Status
from playwright.sync_api import expect

pytestmark = pytest.mark.live


def research_until_it_writes(page, server):
    start_approved(page, server)
    server.fake.script += [PLAN, Hang()]
    say(page, "/research How are volumes encrypted?")
    expect(page.locator(".working li").last).to_have_text("Writing the report")
    assert server.fake.hanging.wait(30)


def test_a_reload_rejoins_the_run_and_keeps_the_draft(page, server):
    research_until_it_writes(page, server)
    steps = page.locator(".working li").all_text_contents()
    page.get_by_label("Message", exact=True).fill("Half a thought")
    page.reload()
    expect(page.locator(".working li")).to_have_text(steps)
    expect(page.get_by_label("Message", exact=True)).to_have_value("Half a thought")
    server.fake.release()
    expect(page.locator(".artifact")).to_have_count(1)
    at_rest(page)
    assert len(events(page, server, "started")) == 1


def test_a_cancelled_run_continues_from_its_last_step(page, server):
    research_until_it_writes(page, server)
    button(page, "Cancel research").click()
    expect(page.get_by_text("The research has not finished")).to_be_visible()
    assert not stored(page, server)["artifacts"]

    asked = len(server.fake.requests)
    server.fake.script.append(f"{FACT} [1].")
    button(page, "Continue").click()
    expect(page.locator(".artifact > .prose")).to_contain_text(FACT)
    assert len(server.fake.requests) == asked + 1


def test_a_failed_turn_says_why_and_can_be_tried_again(page, server):
    start_approved(page, server)
    server.fake.script.append(Status(401))
    say(page, "Which database should hold the index?")
    expect(page.locator(".failed")).to_contain_text("OPENAI_API_KEY")
    expect(page.locator(".failed")).not_to_contain_text("Error(")
    server.fake.script.append("Postgres will do.")
    button(page, "Try again").click()
    expect(page.locator(".turn.ai").last).to_have_text("Postgres will do.")
    expect(page.locator("#problem")).to_be_hidden()


def test_a_killed_server_loses_neither_the_run_nor_a_message(page, server):
    research_until_it_writes(page, server)
    box = page.get_by_label("Message", exact=True)
    server.kill()
    try:
        expect(page.get_by_text("The server can't be reached.")).to_be_visible()
        box.fill("correction: domain=data")
        box.press("Enter")
        expect(box).to_have_value("correction: domain=data")
    finally:
        server.start()
    server.fake.script.append(f"{FACT} [1].")
    button(page, "Continue").click()
    expect(page.locator(".artifact > .prose")).to_contain_text(FACT)
    expect(page.get_by_text("The server can't be reached.")).to_be_hidden()
    at_rest(page)
    box.press("Enter")
    expect(page.locator("#context .domain dd")).to_have_text("Data")
    expect(page.locator(".turn.human", has_text="correction")).to_have_count(1)


def test_a_message_whose_receipt_is_lost_is_answered_once(page, server):
    start_approved(page, server)

    def lose_the_response(route):
        if route.request.method != "POST":
            return route.fallback()
        route.fetch()
        return route.abort()

    page.route("**/runs", lose_the_response)
    say(page, "Which database should hold the index?")
    expect(page.get_by_text(REPLY, exact=True)).to_have_count(2)
    at_rest(page)
    expect(page.get_by_label("Message", exact=True)).to_be_empty()
    expect(page.locator(".turn.human", has_text="database")).to_have_count(1)


@pytest.mark.parametrize("thread", [uuid4(), "../ok"], ids=["unknown", "malformed"])
def test_a_link_to_no_thread_says_so(page, server, thread):
    page.goto(f"{server.page}#thread={thread}")
    expect(page.get_by_role("alert")).to_contain_text("no such thread")
    page.get_by_role("link", name="New thread").click()
    expect(page.get_by_role("heading", name="What are you building?")).to_be_visible()
