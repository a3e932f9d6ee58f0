"""What every command that asks a model shares: the flags, the estimate, consent and the bill."""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import fields
from math import isfinite

from trueup.console import terminal
from trueup.console.output import inform
from trueup.model import TrueupError
from trueup.model.backend import Price, SetupError, Workload
from trueup.model.phrases import counted
from trueup.repo.cache import cache_folder
from trueup.repo.programs import trusted_path
from trueup.services.models import BACKENDS, ModelOptions
from trueup.services.models.caller import Caller, Spending, tokens_in

# A guess at one answer, with some thinking before it.
_TOKENS_AN_ANSWER = 500


def add_model_flags(parser: ArgumentParser, yes_help: str = "agree to the cost") -> None:
    add, usual = parser.add_argument_group("the model").add_argument, ModelOptions()
    add("--backend", choices=BACKENDS, help="default: claude")
    add("--model", metavar="NAME", help="the model for every call")
    add("--base-url", metavar="URL", help="the server of `openai` or `anthropic`")
    add("--command", metavar="CMD", help="reads a prompt, and prints the answer")
    for_one = f"for one call (default: {usual.timeout:g})"
    add("--timeout", type=_seconds, metavar="SECONDS", help=for_one)
    add("--jobs", type=_at_least(1), metavar="N", help=f"calls at once (default: {usual.jobs})")
    add = parser.add_argument_group("the cost").add_argument
    add("--yes", action="store_true", help=yes_help)
    add("--max-calls", type=_at_least(0), metavar="N", help="never make more calls")
    add("--fresh", action="store_true", help="ask again what the cache holds")
    add("--price", type=_price, metavar="IN,OUT", help="US dollars for a million tokens")


def model_options(args: Namespace) -> ModelOptions:
    given = {each.name: getattr(args, each.name) for each in fields(ModelOptions)}
    return ModelOptions(**{name: value for name, value in given.items() if value is not None})


def open_caller(options: ModelOptions, audited: str) -> Caller:
    return Caller(options, {**os.environ, "PATH": trusted_path(os.environ, audited)})


def show_estimate(items: Sequence[Workload], caller: Caller | None, noun: str, why: str) -> int:
    """Return the number of calls to expect. `noun` names the items, and `why` the extra calls."""
    cap = caller.max_calls if caller else None
    fitting: list[Workload] = []
    calls = 0
    for item in items:
        if cap is None or calls + len(item.questions) <= cap:
            fitting.append(item)
            calls += len(item.questions)
    most = calls + sum(item.extra_calls for item in fitting)
    most = most if cap is None else min(most, cap)
    read = sum(tokens_in(question.text) for item in fitting for question in item.questions)
    read += sum(item.answers_read for item in fitting) * _TOKENS_AN_ANSWER
    written, recalled = calls * _TOKENS_AN_ANSWER, sum(item.recalled for item in fitting)
    dollars = caller.price.of(read, written) if caller and caller.price else None
    cached = f", {recalled:,} more from the cache" if recalled else ""
    left_out = len(items) - len(fitting)
    inform(
        f"{counted(calls, 'call')}{cached}; about {read:,} tokens in and {written:,} out; "
        f"estimated cost {_money(dollars)}. {why} can take that to {counted(most, 'call')}."
        + (f" The cap leaves out {left_out} of the {noun}." if left_out else "")
    )
    return calls


def consents() -> bool:
    if not terminal.can_ask():
        raise TrueupError("there is no terminal to ask on; pass --yes to agree to this cost")
    return (terminal.ask("Go ahead? [y/N]") or "").lower() in ("y", "yes")


@contextmanager
def calling(caller: Caller, expected: int, note: Callable[[str], None]) -> Iterator[None]:
    """Show progress. However the block ends, no call outlives it, and the bill is shown."""
    try:
        with terminal.ending_like_ctrl_c(), terminal.progress("Calls", expected) as step:
            caller.on_answer = step
            yield
    except KeyboardInterrupt:
        inform("Interrupted. Finished calls and records are kept: run it again to resume.")
        raise
    finally:
        caller.stop(SetupError("the audit was interrupted"))
        caller.backend.close()
        inform(describe_spending(caller.spending))
    if not caller.cache_works:
        note(f"{cache_folder()} can't be written, so a second run would pay again.")


def describe_spending(spending: Spending) -> str:
    cached = f", with {spending.recalled:,} more from the cache" if spending.recalled else ""
    if not spending.calls:
        return "Spent nothing: every answer was in the cache." if cached else "Spent nothing."
    about = "about " if spending.is_guessed else ""
    return (
        f"Spent {counted(spending.calls, 'call')}{cached}: {about}{spending.input_tokens:,} "
        f"tokens in and {spending.output_tokens:,} out; cost {_money(spending.dollars)}."
    )


def _money(dollars: float | None) -> str:
    if dollars is None:
        return "unknown (--price gives the model's price)"
    return "under $0.01" if 0 < dollars < 0.005 else f"${dollars:,.2f}"


def _at_least(least: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise ArgumentTypeError(f"`{text}` is not a whole number of at least {least}")
        return int(text)

    return whole_number


def _seconds(text: str) -> float:
    if not 0 < (seconds := _number(text)) <= 86_400:
        raise ArgumentTypeError(f"`{text}` is not above 0 and at most a day")
    return seconds


def _price(text: str) -> Price:
    read, comma, written = text.replace("$", "").partition(",")
    if not comma:
        raise ArgumentTypeError("it takes two prices, for input and output, such as `3,15`")
    return Price(_number(read), _number(written))


def _number(text: str) -> float:
    with suppress(ValueError):
        if isfinite(number := float(text)) and number >= 0:
            return number
    raise ArgumentTypeError(f"`{text}` is not a number of at least 0")
