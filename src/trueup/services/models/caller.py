"""The one way to a back end: bounded, counted, capped, and never paid for twice."""

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from trueup.model.answer import A
from trueup.model.backend import BusyError, CallError, CapError, Question, SetupError, Usage
from trueup.repo import cache
from trueup.services.models import ModelOptions, open_backend, price_of
from trueup.services.models.parallel import each_at_once

_CACHE = "model-calls"
_CHARACTERS_A_TOKEN = 3.5


@dataclass
class Spending:
    calls: int = 0
    # Answers that came from the cache.
    recalled: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    # Whether some tokens were worked out from the length of the text.
    is_guessed: bool = False
    # None when the price is unknown.
    dollars: float | None = 0.0


def tokens_in(text: str) -> int:
    return round(len(text) / _CHARACTERS_A_TOKEN)


class Caller:
    """An answer comes with the name of the model that gave it. `run` tells repeats apart."""

    at_once = staticmethod(each_at_once)

    def __init__(self, options: ModelOptions, environment: Mapping[str, str]) -> None:
        self.backend = open_backend(options, environment)
        self.price = options.price or price_of(self.backend.model)
        self.jobs, self.max_calls = options.jobs, options.max_calls
        self.spending = Spending()
        self.on_answer: Callable[[], None] = lambda: None
        self.cache_works = True
        self._fresh = options.fresh
        self._slots = threading.Semaphore(self.jobs)
        self._lock = threading.Lock()
        self._stopped: SetupError | None = None

    def can_afford(self, calls: int) -> bool:
        return self.max_calls is None or self.spending.calls + calls <= self.max_calls

    def recall(self, question: Question, shape: type[A], run: int) -> tuple[A, str] | None:
        kept = None if self._fresh else cache.load(_CACHE, self._key(question, run))
        with suppress(TypeError, ValueError, KeyError):
            if kept:
                return shape.model_validate(kept["answer"]), str(kept["model"])
        return None

    def forget(self, question: Question, run: int) -> None:
        cache.store(_CACHE, self._key(question, run), None)

    def ask(self, question: Question, shape: type[A], run: int) -> tuple[A, str]:
        """A usable answer, or a `CallError` that says why a second try gave none either."""
        if answered := self.recall(question, shape, run):
            with self._lock:
                self.spending.recalled += 1
            return answered
        try:
            return self._call(question, shape, run)
        except (BusyError, SetupError):
            raise
        except CallError:
            return self._call(question, shape, run)

    def stop(self, cause: SetupError) -> None:
        """Make no further call."""
        self._stopped = self._stopped or cause

    def _call(self, question: Question, shape: type[A], run: int) -> tuple[A, str]:
        with self._slots:
            with self._lock:
                if self._stopped:
                    raise SetupError(str(self._stopped))
                if not self.can_afford(1):
                    raise CapError
                self.spending.calls += 1
            try:
                reply = self.backend.ask(question)
            except CallError as error:
                if isinstance(error, SetupError):
                    self.stop(error)
                elif error.usage != Usage():
                    self._count(error.usage, question, "")
                raise
        self._count(reply.usage, question, reply.text)
        answer, key = shape.read(reply.text), self._key(question, run)
        cache.store(_CACHE, key, {"answer": answer.model_dump(mode="json"), "model": reply.model})
        self.cache_works &= cache.load(_CACHE, key) is not None
        self.on_answer()
        return answer, reply.model

    def _count(self, usage: Usage, question: Question, reply: str) -> None:
        read = tokens_in(question.text) if usage.input_tokens is None else usage.input_tokens
        written = tokens_in(reply) if usage.output_tokens is None else usage.output_tokens
        dollars = usage.dollars
        if dollars is None and self.price:
            dollars = self.price.of(read, written)
        with self._lock:
            total = self.spending
            total.input_tokens += read
            total.output_tokens += written
            total.is_guessed |= None in (usage.input_tokens, usage.output_tokens)
            total.dollars = (
                None if dollars is None or total.dollars is None else total.dollars + dollars
            )

    def _key(self, question: Question, run: int) -> str:
        return f"{self.backend.identity}\0{run}\0{question.text}"
