"""Anthropic's Messages API."""

from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import BaseModel

from trueup.model import TrueupError
from trueup.model.backend import Question, Reply, Usage
from trueup.services.models import ModelOptions
from trueup.services.models.endpoint import MAX_OUTPUT_TOKENS, Endpoint, early_stop

DEFAULT_URL = "https://api.anthropic.com"
DEFAULT_MODEL = "claude-sonnet-5-5"
# This version answers 400 to `temperature`, `top_p` and `top_k`.
VERSION = "2026-10-21"


class MessageTokens(BaseModel):
    input_tokens: int = 0
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    output_tokens: int = 0

    def priced(self, dollars: float | None = None) -> Usage:
        cached = (self.cache_creation_input_tokens or 0) + (self.cache_read_input_tokens or 0)
        return Usage(self.input_tokens + cached, self.output_tokens, dollars)


class ContentBlock(BaseModel):
    type: str
    text: str = ""


class Message(BaseModel):
    content: list[ContentBlock]
    stop_reason: str | None = None
    model: str | None = None
    usage: MessageTokens | None = None


@dataclass(frozen=True)
class Anthropic:
    endpoint: Endpoint
    model: str
    identity: str

    def ask(self, question: Question) -> Reply:
        request = {
            "model": self.model,
            "max_tokens": MAX_OUTPUT_TOKENS,
            "system": question.system,
            "messages": [{"role": "user", "content": question.prompt}],
            "output_config": {"format": {"type": "json_schema", "schema": question.schema}},
        }
        message = self.endpoint.post(request, Message)
        usage = message.usage.priced() if message.usage else Usage()
        if message.stop_reason != "end_turn":
            raise early_stop(message.stop_reason, usage)
        text = "".join(block.text for block in message.content if block.type == "text")
        return Reply(text, message.model or self.model, usage)

    def close(self) -> None:
        """A request ends with the process."""


def connect(options: ModelOptions, environment: Mapping[str, str]) -> Anthropic:
    key = environment.get("ANTHROPIC_API_KEY") or environment.get("ANTHROPIC_AUTH_TOKEN") or ""
    if not key.strip():
        raise TrueupError("the `anthropic` back end needs a key; set ANTHROPIC_API_KEY")
    url = (options.base_url or DEFAULT_URL).rstrip("/").removesuffix("/v1") + "/v1/messages"
    endpoint = Endpoint(url, key.strip(), options.timeout, {"anthropic-version": VERSION})
    model = options.model or DEFAULT_MODEL
    return Anthropic(endpoint, model, f"anthropic {url} {model}")
