"""Random conversations, with restarts and failures, against the promises that must always hold."""

import tempfile
from collections import Counter

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from scripted import ScriptedModel

from segue import Segue
from segue.utils.errors import ModelError

APPROVALS = ["approve", "yes", "go ahead"]
COMMANDS = ["/brief which queue to use", "/critique we need no tests"]
OTHERS = [
    "Build a RAG system",
    "refine: domain=web",
    "no",
    "change domain to data",
    "why?",
    "shorter",
    "what would that do?",
    "I'm sure we can skip backups, what am I missing?",
    "so what should we do?",
]


class Conversation(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.model = ScriptedModel(default="An answer.")
        self.app = Segue(self.model, home=self.folder.name)
        self.thread = self.app.thread()
        self.sent, self.failed = [], set()
        self.say("Build a RAG system")

    def teardown(self):
        self.app.close()
        self.folder.cleanup()

    @rule(
        text=st.sampled_from(APPROVALS) | st.sampled_from(OTHERS + COMMANDS),
        fails=st.sampled_from([0, 0, 0, 1]),
    )
    def say(self, text, fails=0):
        self.sent.append(text)
        self.model.script = [RuntimeError("down")] * fails
        try:
            self.thread.send(text, message_id=str(len(self.sent)))
        except ModelError:
            self.failed.add(len(self.sent))
        self.model.script = []

    @rule()
    def resend(self):
        self.thread.send(self.sent[-1], message_id=str(len(self.sent)))

    @precondition(lambda self: self.thread.unfinished)
    @rule()
    def retry(self):
        self.thread.retry()
        self.failed.discard(len(self.sent))

    @rule()
    def restart(self):
        self.app.close()
        self.app = Segue(self.model, home=self.folder.name)
        self.thread = self.app.thread(self.thread.id)

    @invariant()
    def no_message_is_lost_or_doubled(self):
        messages = self.thread.messages
        assert [message.text for message in messages if message.type == "human"] == self.sent
        replies, turn = Counter(), 0
        for message in messages:
            turn += message.type == "human"
            replies[turn] += message.type == "ai"
        assert all(count == 1 or (count == 0 and turn in self.failed) for turn, count in replies.items())

    @invariant()
    def nothing_runs_on_unapproved_context(self):
        approved = False
        for event in self.thread.events:
            if event.type == "context":
                assert approved or not event.data["approved"] or self.sent[event.turn - 1] in APPROVALS
                approved = event.data["approved"]
            else:
                assert approved
        assert approved or not any("## Project" in prompt[0].text for prompt in self.model.prompts)

    @invariant()
    def no_specialist_starts_without_consent(self):
        offered, runs = None, Counter()
        for event in self.thread.events:
            if event.type == "suggested":
                offered = event.agent
            elif event.type in ("declined", "ignored"):
                offered = None
            elif event.type == "started":
                text = self.sent[event.turn - 1]
                assert text.startswith(f"/{event.agent}") or (text in APPROVALS and offered == event.agent)
                offered = None
                runs[event.turn] += 1
        assert set(runs.values()) <= {1}


TestConversation = Conversation.TestCase
TestConversation.settings = settings(max_examples=8, stateful_step_count=20)
