"""The one way that Segue calls a chat model: lazily loaded, metered, and with clear errors."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from langchain_core.runnables import Runnable, RunnableConfig
from pydantic import BaseModel

from ..utils.dual import blocking, call
from ..utils.errors import InvalidInput, SegueError, UnusableReply
from . import usage
from .failures import CutShort, Rejected, explain, without_credentials
from .structured import Schema, json_instruction, parse, response_format

DEFAULT_CONTEXT_TOKENS = 8192
CHARS_PER_TOKEN = 3
"""Cautious: English prose runs near 4, code near 3."""

# LangGraph streams the tokens of every model call that lacks this tag.
_SILENT: RunnableConfig = {"tags": ["nostream"]}

Attempt = Callable[[], Awaitable[AIMessage]]


class Llm:
    def __init__(
        self,
        load: Callable[[], BaseChatModel],
        *,
        name: str,
        embedded: bool = False,
        context_tokens: int | None = None,
        secrets: Sequence[str] = (),
        hides_schema: bool = False,
    ) -> None:
        self.name = without_credentials(name)
        self.embedded = embedded
        self.context_tokens = context_tokens or DEFAULT_CONTEXT_TOKENS
        self._load = load
        self._model: BaseChatModel | None = None
        self._secrets = secrets
        self._hides_schema = hides_schema
        self._lacks: set[str] = {"tools"} if embedded else set()

    @classmethod
    def of(cls, model: "BaseChatModel | Llm", context_tokens: int | None = None) -> "Llm":
        if isinstance(model, Llm):
            return model
        if not isinstance(model, BaseChatModel):
            raise InvalidInput(f"model must be a LangChain chat model, not {type(model).__name__}.")
        secrets = [value.get_secret_value() for _, value in model if hasattr(value, "get_secret_value")]
        return cls(
            lambda: model,
            name=f"The model {getattr(model, 'model_name', None) or type(model).__name__}",
            context_tokens=context_tokens or (model.profile or {}).get("max_input_tokens"),
            secrets=[secret for secret in secrets if secret],
        )

    async def text(self, messages: Sequence[BaseMessage], *, max_tokens: int | None = None) -> str:
        """A reply that is not streamed to the user."""
        return (await self.reply(messages, stream=False, max_tokens=max_tokens)).text.strip()

    async def reply(
        self,
        messages: Sequence[BaseMessage],
        *,
        stream: bool = True,
        tools: Sequence[type[BaseModel]] = (),
        max_tokens: int | None = None,
    ) -> AIMessage:
        """A reply with text or tool calls. A model that cannot take tools answers without them."""
        model = await self._loaded()
        config = None if stream else _SILENT
        limit = self._limit(max_tokens)
        plainly = partial(self._invoke, model, messages, config, limit)
        if tools:
            reply = await self._preferring(
                "tools", lambda: self._invoke(model.bind_tools(tools), messages, config, limit), plainly
            )
        else:
            reply = await plainly()
        if reply.additional_kwargs.get("refusal"):
            raise UnusableReply(f"{self.name} refused to answer. Rephrase the message.")
        if not (reply.text.strip() or (tools and reply.tool_calls)):
            raise UnusableReply(
                f"{self.name} refused or gave an empty reply. Retry, or rephrase the message."
            )
        return reply

    async def structured(
        self, schema: type[Schema], messages: Sequence[BaseMessage], *, max_tokens: int | None = None
    ) -> Schema:
        """One call's reply as `schema`, or UnusableReply. Every field of the schema must be required."""
        model = await self._loaded()
        limit = self._limit(max_tokens)
        *earlier, last = messages
        described = [*earlier, HumanMessage(f"{last.text}\n\n{json_instruction(schema)}")]
        # llama.cpp and Ollama enforce a schema without showing it to the model.
        shown = described if self._hides_schema else messages
        reply = await self._preferring(
            "schema",
            lambda: self._invoke(_constrain(model, schema), shown, _SILENT, limit),
            lambda: self._invoke(model, described, _SILENT, limit),
        )
        for tool_call in reply.tool_calls:
            try:
                return schema.model_validate(tool_call["args"])
            except ValueError:
                continue
        if (parsed := parse(schema, reply.text)) is None:
            raise UnusableReply(f"{self.name} did not give the JSON asked for. Retry, or use a larger model.")
        return parsed

    async def _loaded(self) -> BaseChatModel:
        if self._model is None:
            self._model = await blocking(self._load)
        return self._model

    def _limit(self, max_tokens: int | None) -> dict[str, Any]:
        """Tight limits are for the embedded model only: a reasoning model would spend them on thinking."""
        return {"max_tokens": max_tokens} if self.embedded and max_tokens else {}

    async def _preferring(self, feature: str, with_it: Attempt, without_it: Attempt) -> AIMessage:
        """The feature is given up for good only once the same request has worked without it."""
        if feature not in self._lacks:
            # Some providers refuse a feature with a ValueError while binding it.
            with suppress(NotImplementedError, ValueError, Rejected):
                return await with_it()
        reply = await without_it()
        self._lacks.add(feature)
        return reply

    async def _invoke(
        self,
        model: Runnable[Any, AIMessage],
        messages: Sequence[BaseMessage],
        config: RunnableConfig | None,
        options: dict[str, Any],
        retries: int = 1,
    ) -> AIMessage:
        try:
            reply = await call(model, list(messages), config, **options)
        except SegueError:
            raise
        except Exception as error:  # Each provider has its own exceptions.
            failure = explain(error, self.name, self._secrets)
            if isinstance(failure, Rejected):
                raise failure from None
            usage.record({"llm_calls": 1, "input_tokens": 0, "output_tokens": 0})
            if not (retries and isinstance(failure, CutShort)):
                raise failure from None
            return await self._invoke(model, messages, config, options, retries - 1)
        tokens = reply.usage_metadata or {}
        usage.record(
            {
                "llm_calls": 1,
                "input_tokens": tokens.get("input_tokens", 0),
                "output_tokens": tokens.get("output_tokens", 0),
            }
        )
        return reply


def _constrain(model: BaseChatModel, schema: type[BaseModel]) -> Runnable[Any, AIMessage]:
    if hasattr(model, "openai_api_base"):
        # Unstreamed, the reply comes back whole even when it is not valid JSON.
        return model.bind(response_format=response_format(schema), stream=False)
    return model.bind_tools([schema], tool_choice="any")
