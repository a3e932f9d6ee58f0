"""What a command asks of a model back end. The back ends themselves are services."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol


@dataclass(frozen=True)
class Question:
    system: str
    prompt: str
    # The JSON schema of the answer.
    schema: Mapping[str, Any]

    @property
    def instructions(self) -> str:
        """The system prompt with the schema spelt out, for a model that nothing holds to it."""
        schema = json.dumps(self.schema, separators=(",", ":"))
        return f"{self.system}\n\nAnswer with one JSON object that fits this schema:\n{schema}"

    @property
    def text(self) -> str:
        return f"{self.instructions}\n\n{self.prompt}\n"


@dataclass(frozen=True)
class Usage:
    """What calls consumed. None means that the back end didn't say."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    dollars: float | None = None


@dataclass(frozen=True)
class Reply:
    text: str
    model: str
    usage: Usage = Usage()


@dataclass(frozen=True)
class Price:
    """US dollars for a million tokens."""

    input: float
    output: float

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


@dataclass(frozen=True)
class Workload:
    """What one item, such as a requirement, is expected to take."""

    # Those that the cache doesn't hold, and how many it does.
    questions: Sequence[Question]
    recalled: int = 0
    # How many of the questions will also quote an answer that is still to come.
    answers_read: int = 0
    # The further calls that the answers may lead to.
    extra_calls: int = 0


class CapError(Exception):
    """The next call would be one more than the user allowed."""


class CallError(Exception):
    """A call gave no answer. The message says why, as a phrase such as "the model refused"."""

    def __init__(self, cause: str, usage: Usage | None = None) -> None:
        super().__init__(cause)
        # A refusal or a cut-off answer is billed like any other.
        self.usage = usage or Usage()


class BusyError(CallError):
    """The service is limiting or failing requests, and the back end has already tried again."""


class SetupError(CallError):
    """No call can work until the user mends something, such as a login."""


class Backend(Protocol):
    """Calls share no context, and several run at once."""

    @property
    def model(self) -> str:
        """The model that is asked for."""

    @property
    def identity(self) -> str:
        """Tells this back end's answers from every other's, in the cache."""

    def ask(self, question: Question) -> Reply:
        """Return a complete answer, or raise `CallError`."""

    def close(self) -> None:
        """End the child processes that are under way."""
