"""A chat model that plays a script, and fails on a call that the script doesn't expect."""

import json
import re
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult

USAGE = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}


class UnexpectedCall(BaseException):
    """Not an Exception, so that no fallback in the product can swallow it."""


class ScriptedModel(BaseChatModel):
    """Each step is text, a dict (sent as JSON), an AIMessage, an exception, or a function of the prompt.

    Once `script` is used up, `default` answers if it is set. `prompts` holds every call's messages.
    """

    script: list[Any] = []
    default: Any = None
    prompts: list[Any] = []

    @property
    def _llm_type(self):
        return "scripted"

    @property
    def last_prompt(self):
        return "\n".join(message.text for message in self.prompts[-1])

    def _next(self, messages):
        self.prompts.append(messages)
        step = self.script.pop(0) if self.script else self.default
        if step is None:
            raise UnexpectedCall(messages[-1].text)
        if callable(step):
            step = step(messages)
        if isinstance(step, BaseException):
            raise step
        if isinstance(step, AIMessage):
            return step
        return AIMessage(step if isinstance(step, str) else json.dumps(step), usage_metadata=USAGE)

    def _generate(self, messages, stop=None, run_manager=None, **kwargs):
        return ChatResult(generations=[ChatGeneration(message=self._next(messages))])

    def _stream(self, messages, stop=None, run_manager=None, **kwargs):
        reply = self._next(messages)
        for word in re.findall(r"\s*\S+", reply.text):
            yield ChatGenerationChunk(message=AIMessageChunk(word))
        yield ChatGenerationChunk(
            message=AIMessageChunk("", tool_calls=reply.tool_calls, usage_metadata=USAGE)
        )


class ToolModel(ScriptedModel):
    """A scripted model that accepts tools."""

    def bind_tools(self, tools, **kwargs):
        return self
