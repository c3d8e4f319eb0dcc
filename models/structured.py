"""Asking for JSON, and reading it as models really write it."""

import json
from contextlib import suppress
from typing import Any, TypeVar

from langchain_core.utils.function_calling import convert_to_openai_function
from pydantic import BaseModel

Schema = TypeVar("Schema", bound=BaseModel)


def response_format(schema: type[BaseModel]) -> dict[str, Any]:
    """OpenAI's strict form, which needs every field to be required."""
    function = convert_to_openai_function(schema, strict=True)
    described = {"name": function["name"], "schema": function["parameters"], "strict": True}
    return {"type": "json_schema", "json_schema": described}


def json_instruction(schema: type[BaseModel]) -> str:
    return f"Reply with one JSON object only, matching this schema:\n{json.dumps(schema.model_json_schema())}"


def parse(schema: type[Schema], text: str) -> Schema | None:
    """The first object in the text that fits, so that fences and chatter around it don't matter."""
    text = text.rpartition("</think>")[2]
    decoder = json.JSONDecoder(strict=False)
    starts = [index for index, character in enumerate(text) if character == "{"]
    for start in starts[:20]:
        with suppress(ValueError, RecursionError):
            return schema.model_validate(decoder.raw_decode(text, start)[0])
    return None
