"""One user's calls to one instance."""

import time

import httpx

OPENING = "Build a RAG system for document search"


def eventually(look, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.1)
    return found


class Caller(httpx.Client):
    def __init__(self, url, token):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        super().__init__(base_url=url, headers=headers, timeout=90, trust_env=False)

    def ok(self, method, path, body=None):
        response = self.request(method, path, json=body)
        assert response.is_success, response.text
        return response.json()

    def start(self, thread, text=None, **body):
        given = {"input": {"messages": [{"role": "user", "content": text}]}} if text else {}
        body = {"assistant_id": "segue_chat", **given, **body}
        return self.ok("POST", f"/threads/{thread}/runs", body)["run_id"]

    def ended(self, thread, run):
        def look():
            found = self.ok("GET", f"/threads/{thread}/runs/{run}")
            return found["status"] not in ("pending", "running") and found

        return eventually(look)

    def say(self, thread, text=None, **body):
        return self.ended(thread, self.start(thread, text, **body))

    def values(self, thread):
        return self.ok("GET", f"/threads/{thread}/state")["values"]

    def texts(self, thread):
        return [message["content"] for message in self.values(thread)["messages"]]

    def paused_thread(self, **body):
        thread = self.ok("POST", "/threads", {})["thread_id"]
        run = self.say(thread, OPENING, **body)
        assert run["status"] != "error", run["error_message"]
        return thread

    def approved_thread(self):
        thread = self.paused_thread()
        assert self.say(thread, "approve")["status"] == "success"
        return thread
