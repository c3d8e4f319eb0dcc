"""The chat in a real process, on a pseudo-terminal."""

import os
import re
import signal
import sys
from pathlib import Path

import pexpect
import pytest
from fake_openai import FakeOpenAI, Hang
from talk import OPENING

from segue import Segue

SEGUE = str(Path(sys.executable).with_name("segue"))


@pytest.fixture
def fake():
    with FakeOpenAI("Use `List<String>` and <b>not</b> \x1b[31m [red]this[/red].") as fake:
        yield fake


def heed_ctrl_c():
    """A test run started in the background of a shell passes on an ignored SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def test_paste_completion_and_ctrl_c_at_60_columns_without_colour(fake):
    environment = {
        **os.environ,
        **fake.environment,
        "NO_COLOR": "1",
        "TERM": "xterm",
        "PROMPT_TOOLKIT_NO_CPR": "1",
    }
    chat = pexpect.spawn(
        SEGUE, env=environment, dimensions=(30, 60), encoding="utf-8", timeout=120, preexec_fn=heed_ctrl_c
    )
    screen = []
    chat.logfile_read = type("Log", (), {"write": screen.append, "flush": lambda: None})

    def enter(keys, *expected):
        chat.expect_exact("\x1b[?2004h")  # The editor has turned bracketed paste on, so it is listening.
        chat.send(keys + "\r")
        for text in expected:
            chat.expect_exact(text)

    try:
        enter(f"\x1b[200~{OPENING}\nin two lines\x1b[201~", "Project context", "╯")
        fake.script = [Hang()]
        enter("approve")
        assert fake.hanging.wait(120)
        chat.sendintr()
        chat.expect_exact("Cancelled")
        enter("/retry", "<b>not</b>", "[red]this[/red]")
        chat.expect_exact("\x1b[?2004h")
        chat.send("/us")
        chat.expect_exact("model usage")
        chat.send("\t\r")
        chat.expect_exact("model calls")
        enter("/quit", "segue chat -t")
        chat.expect(pexpect.EOF)
    finally:
        chat.close(force=True)
    assert chat.exitstatus == 0
    assert not re.search(r"\x1b\[(\d+;)*[34]\d(;\d+)*m|Traceback", "".join(screen))
    with Segue() as app:
        messages = app.thread(app.threads()[0].thread_id).messages
    assert (messages[0].text, len(messages)) == (f"{OPENING}\nin two lines", 4)
