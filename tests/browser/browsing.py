"""What the browser tests do as a user would."""

import httpx
from fake_openai import REPLY
from playwright.sync_api import expect

OPENING = "Build a RAG system for document search"
NEEDS_RESEARCH = "I need a thorough investigation of how volumes are encrypted, with sources"
FACT = "Volumes are encrypted with a data key using the AES-256 algorithm"
PLAN = {"subquestions": ["How are volumes encrypted?"]}
TAG = "<img src=x onerror=alert(1)>"
DOCUMENTS = {
    "encryption.md": f"# Volume encryption\n\n{FACT}. Snapshots of an encrypted volume are encrypted too.\n",
    f"queues {TAG}.txt": f"The queue retries a failed job five times, and then logs {TAG} as the marker.\n",
}


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def at_rest(page):
    expect(page.locator("#send")).to_have_attribute("aria-disabled", "false")


def say(page, text):
    at_rest(page)
    page.get_by_label("Message", exact=True).fill(text)
    page.keyboard.press("Enter")
    expect(page.locator(".turn.human").last).to_have_text(text)


def start(page, server, opening=OPENING):
    page.goto(server.page)
    say(page, opening)
    expect(page.locator(".review")).to_be_visible()
    at_rest(page)


def start_approved(page, server):
    start(page, server)
    button(page, "Approve").click()
    expect(page.locator(".turn.ai").last).to_have_text(REPLY)
    at_rest(page)


def thread_of(page):
    return page.url.partition("#thread=")[2]


def stored(page, server):
    return httpx.get(f"{server.url}/threads/{thread_of(page)}/state", trust_env=False).json()["values"]


def events(page, server, kind):
    return [event["data"] for event in stored(page, server)["events"] if event["type"] == kind]
