import pytest
from browsing import OPENING, TAG, button, say, start
from playwright.sync_api import expect
from serving import serving

pytestmark = pytest.mark.live

HOSTILE = f"""<script>alert(1)</script> {TAG} <iframe src="/ok"></iframe> <style>* {{ color: red }}</style>

<form id="composer"><input name="x"></form> <a href="javascript:alert(1)">raw</a>

[script](javascript:alert(1)) [entity](java&#115;cript:alert(1)) [data](data:text/html,x) [local](/threads)
[bare](//example.invalid) <javascript:alert(1)> ![pixel](https://example.invalid/p.png?secret)
![own](icon.svg) [fine](https://example.invalid/page "a\\" onclick=\\"alert(1)")

```"><img src=x>
{TAG}
```

**The end**
"""


def test_text_from_users_models_and_documents_stays_text(page, server):
    start(page, server, f"{OPENING} {TAG}")
    expect(page.locator("#title")).to_contain_text(TAG)
    expect(page.locator("#threads")).to_contain_text(TAG)
    server.fake.script.append(HOSTILE)
    button(page, "Approve").click()
    reply = page.locator(".turn.ai:not(.live)").last
    expect(reply.locator("strong")).to_have_text("The end")
    expect(reply).to_contain_text("<script>alert(1)</script>")
    tags = reply.evaluate("turn => [...turn.querySelectorAll('.prose *')].map(each => each.localName)")
    assert set(tags) == {"p", "a", "pre", "code", "strong"}
    link = reply.get_by_role("link")
    expect(link).to_have_attribute("href", "https://example.invalid/page")
    assert set(link.evaluate("link => link.getAttributeNames()")) == {"href", "title", "target", "rel"}

    server.fake.script += [{"subquestions": []}, "The queue retries a failed job five times [1]."]
    say(page, f"/research How often does the queue retry a failed job? {TAG}")
    button(page, "Citation 1").click()
    expect(page.locator("#sheet blockquote")).to_contain_text(TAG)
    expect(page.locator("#sheet .origin")).to_contain_text(TAG)
    expect(page.locator("img:not(.brand img)")).to_have_count(0)


def test_the_policy_blocks_what_the_sanitiser_might_miss(browser, server):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(server.page)
        # The same server under another name is another origin.
        foreign = f"http://localhost:{server.port}/app/icon.svg"
        page.evaluate(
            """markup => {
                window.blocked = new Set();
                addEventListener("securitypolicyviolation", (event) => {
                    document.body.dataset.blocked = [...blocked.add(event.effectiveDirective)].sort();
                });
                document.body.insertAdjacentHTML("beforeend", markup);
            }""",
            f'<img src="{foreign}" onerror="document.title = 1">',
        )
        expect(page.locator("body")).to_have_attribute("data-blocked", "img-src,script-src-attr")
        expect(page).to_have_title("Segue")


def test_a_token_comes_from_the_sign_in_field_or_the_address(page, tmp_path):
    token = "a+long/enough-token-for-this-test="
    with serving(tmp_path, SEGUE_SERVER_TOKEN=token) as server:
        page.goto(server.page)
        page.get_by_label("Access token").fill("wröng ✓")
        button(page, "Sign in").click()
        expect(page.get_by_text("The server did not accept that token.")).to_be_visible()
        page.get_by_label("Access token").fill(f" {token} ")
        button(page, "Sign in").click()
        say(page, OPENING)
        expect(page.locator(".review")).to_be_visible()

        other = page.context.new_page()
        other.goto(f"{page.url}&token={token}")
        expect(other.locator(".review")).to_be_visible()
        assert other.url == page.url
