"""Drives the compiled graph, with detectors that a test can steer."""

import re
from uuid import uuid4

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.memory import InMemoryStore

from segue.client.turn import turn_of
from segue.graphs.workflow import compile_workflow
from segue.nodes.services import Services
from segue.state.detections import FollowUpResult, InflectionResult
from segue.utils.settings import load_settings

OPENING = "Build a RAG system for document search"
TYPES = {"research": "research_depth", "critique": "critique_assumptions", "brief": "synthesis_decision"}


class TaggedInflection:
    """Reads a tag such as `[research 0.8]` in the message."""

    def __init__(self):
        self.due = []
        self.histories = []

    async def adetect(self, history, query, *, briefing="", llm_due=True):
        self.due.append(llm_due)
        self.histories.append([line["content"] for line in history])
        tag = re.search(r"\[(\w+) ([\d.]+)\]", query)
        agent, confidence = (tag[1], float(tag[2])) if tag else (None, 0.9)
        return InflectionResult(
            needs_agent=bool(agent) and confidence >= 0.5,
            suggested_agent=agent,
            confidence=confidence,
            detection_type="local",
            inflection_type=TYPES.get(agent, "none"),
            reasoning="Tagged.",
            suggested_topic="how volumes are encrypted" if agent else None,
        )


class TaggedFollowUp:
    """Everything is a follow-up unless it is tagged `[new]`."""

    async def adetect(self, history, query):
        return FollowUpResult(is_follow_up="[new]" not in query, confidence=0.9, detection_type="local")


class Talk:
    def __init__(self, model, *, static_pause=True, confined=False, **settings):
        self.services = Services.create(
            load_settings(**settings), model, follow_up_detector=TaggedFollowUp(), confined=confined
        )
        self.services.inflection = self.inflection = TaggedInflection()
        self.graph = compile_workflow(
            self.services, InMemorySaver(), InMemoryStore(), static_pause=static_pause
        )
        self.new_thread()

    def new_thread(self):
        self.config = {"configurable": {"thread_id": str(uuid4())}}
        return self

    @property
    def state(self):
        return self.graph.get_state(self.config).values

    @property
    def paused(self):
        return self.graph.get_state(self.config).next == ("review_context",)

    def invoke(self, given, **options):
        self.graph.invoke(given, self.config, **options)
        return turn_of("", self.state)

    def say(self, text, **options):
        return self.invoke({"messages": [{"role": "user", "content": text}]}, **options)

    def approved(self):
        self.say(OPENING)
        self.say("approve")
        return self

    def events(self, *kinds):
        return [event["type"] for event in self.state["events"] if not kinds or event["type"] in kinds]
