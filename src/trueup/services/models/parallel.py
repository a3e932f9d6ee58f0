"""Work side by side on daemon threads. An executor's would keep Ctrl-C waiting for a reply."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue

from trueup.model.answer import Item, Value

# On Windows, Ctrl-C doesn't interrupt a wait.
_WAKE_SECONDS = 0.2


def as_finished(
    function: Callable[[Item], Value], items: Sequence[Item], width: int
) -> Iterator[tuple[int, Value]]:
    """Each item's index and value, as they come. The first error is raised once all have ended."""
    waiting, lock = iter(enumerate(items)), threading.Lock()
    finished: SimpleQueue[tuple[int, Value] | Exception] = SimpleQueue()

    def take() -> tuple[int, Item] | None:
        with lock:
            return next(waiting, None)

    def work() -> None:
        for index, item in iter(take, None):
            try:
                finished.put((index, function(item)))
            except Exception as error:
                finished.put(error)

    for _ in range(min(width, len(items))):
        threading.Thread(target=work, daemon=True).start()
    errors, left = [], len(items)
    while left:
        with suppress(Empty):
            outcome = finished.get(timeout=_WAKE_SECONDS)
            left -= 1
            if isinstance(outcome, Exception):
                errors.append(outcome)
            else:
                yield outcome
    if errors:
        raise errors[0]


def each_at_once(function: Callable[[Item], Value], items: Sequence[Item]) -> list[Value]:
    values = dict(as_finished(function, items, len(items)))
    return [values[index] for index in range(len(items))]
