"""OpenAI's Chat Completions API, and the servers that imitate it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from pydantic import BaseModel, Field

from trueup.model import TrueupError
from trueup.model.backend import Question, Reply, Usage
from trueup.services.models import ModelOptions
from trueup.services.models.endpoint import MAX_OUTPUT_TOKENS, Endpoint, RejectedError, early_stop

DEFAULT_URL = "https://api.openai.com/v1"
DEFAULT_MODEL = "gpt-6-sol"
# A server that holds one model takes any name for it.
ANY_MODEL = "default"
# Fields that a compatible server may not know, and how its complaint gives that away.
_OPTIONAL_FIELDS = {
    "max_completion_tokens": re.compile(r"max_(completion_)?tokens"),
    "response_format": re.compile(r"response.format|json.schema", re.IGNORECASE),
}
# The limit for a server that takes only `max_tokens`, whose context is often small.
_MODEST_OUTPUT_TOKENS = 2048


class ChatMessage(BaseModel):
    content: str | None = None
    refusal: str | None = None


class Candidate(BaseModel):
    message: ChatMessage
    finish_reason: str | None = None


class ChatTokens(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class Completion(BaseModel):
    choices: list[Candidate] = Field(min_length=1)
    model: str | None = None
    usage: ChatTokens | None = None


@dataclass(frozen=True)
class OpenAI:
    endpoint: Endpoint
    model: str
    identity: str
    # The optional fields that this server has turned down.
    unknown_fields: set[str] = field(default_factory=set)

    def ask(self, question: Question) -> Reply:
        completion = self._complete(question)
        tokens = completion.usage or ChatTokens()
        usage = Usage(tokens.prompt_tokens, tokens.completion_tokens)
        message, reason = completion.choices[0].message, completion.choices[0].finish_reason
        if message.refusal or reason != "stop":
            raise early_stop("refusal" if message.refusal else reason, usage)
        return Reply(message.content or "", completion.model or self.model, usage)

    def close(self) -> None:
        """A request ends with the process."""

    def _complete(self, question: Question) -> Completion:
        while True:
            request = self._request(question)
            try:
                return self.endpoint.post(request, Completion)
            except RejectedError as error:
                named = {name for name, sign in _OPTIONAL_FIELDS.items() if sign.search(str(error))}
                if named.isdisjoint(request):
                    raise
                self.unknown_fields.update(named)

    def _request(self, question: Question) -> dict[str, object]:
        request: dict[str, object] = {
            "model": self.model,
            "messages": [
                # Some servers ignore the schema, and others enforce it without showing it.
                {"role": "system", "content": question.instructions},
                {"role": "user", "content": question.prompt},
            ],
        }
        if "max_completion_tokens" in self.unknown_fields:
            request["max_tokens"] = _MODEST_OUTPUT_TOKENS
        else:
            request["max_completion_tokens"] = MAX_OUTPUT_TOKENS
        if "response_format" not in self.unknown_fields:
            schema = {"name": "answer", "schema": question.schema, "strict": True}
            request["response_format"] = {"type": "json_schema", "json_schema": schema}
        return request


def connect(options: ModelOptions, environment: Mapping[str, str]) -> OpenAI:
    base = (options.base_url or DEFAULT_URL).rstrip("/").removesuffix("/chat/completions")
    key = environment.get("OPENAI_API_KEY", "").strip()
    if base == DEFAULT_URL and not key:
        raise TrueupError(
            "the `openai` back end needs a key in OPENAI_API_KEY, or a local server's --base-url"
        )
    model = options.model or (DEFAULT_MODEL if base == DEFAULT_URL else ANY_MODEL)
    url = f"{base}/chat/completions"
    return OpenAI(Endpoint(url, key, options.timeout), model, f"openai {url} {model}")
