"""The web page, served by a team's deployment."""

import pytest
from browsing import DOCUMENTS, FACT, NEEDS_RESEARCH, OPENING, PLAN, at_rest, button, say
from fake_openai import REPLY, FakeOpenAI, Hang
from playwright.sync_api import expect
from team_stack import team_stack

pytestmark = pytest.mark.live


@pytest.fixture
def fake():
    with FakeOpenAI() as fake:
        yield fake


@pytest.fixture
def stack(fake, tmp_path):
    (tmp_path / "encryption.md").write_text(DOCUMENTS["encryption.md"])
    with team_stack(**fake.environment, SEGUE_SOURCES=str(tmp_path)) as stack:
        yield stack


def test_a_user_signs_in_and_takes_a_thread_from_one_instance_to_the_other(page, stack, fake):
    page.goto(stack.urls[0])
    page.locator("#sign-in input").fill(stack.tokens["user1"])
    page.keyboard.press("Enter")
    say(page, OPENING)
    expect(page.locator(".review")).to_be_visible()

    page.goto(f"{stack.urls[1]}/app/#token={stack.tokens['user1']}")
    expect(page.locator("#threads > *").first).to_have_text("Awaiting review")
    page.locator("#threads a").click()
    at_rest(page)
    button(page, "Approve").click()
    expect(page.locator(".turn.ai").last).to_have_text(REPLY)

    fake.script.append(Hang())
    say(page, "Which chunk size?")
    assert fake.hanging.wait(60)
    page.reload()
    button(page, "Cancel").click()
    at_rest(page)
    fake.script.append("Five hundred tokens.")
    button(page, "Continue").click()
    expect(page.locator(".turn.ai").last).to_have_text("Five hundred tokens.")

    fake.script += ["A first take.", PLAN, f"{FACT} [1]."]
    say(page, NEEDS_RESEARCH)
    expect(button(page, "Run agent")).to_have_attribute("aria-disabled", "false")
    button(page, "Run agent").click()
    button(page, "Citation 1").click()
    expect(page.locator("#sheet blockquote")).to_contain_text(FACT)
    button(page, "Close").click()
    at_rest(page)
    button(page, "Helpful").click()
    expect(button(page, "Helpful")).to_have_attribute("aria-pressed", "true")

    page.goto(f"{stack.urls[1]}/app/#token={stack.tokens['user2']}")
    page.reload()
    expect(page.locator("#threads")).to_have_text("No threads yet.")
