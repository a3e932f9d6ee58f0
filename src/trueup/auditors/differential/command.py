"""`trueup differential`, its manual hook, and its part in the Action."""

from __future__ import annotations

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from math import isfinite
from typing import TYPE_CHECKING

from trueup.console import flags
from trueup.model import Report, TrueupError
from trueup.repo.repository import Repository, Target
from trueup.services.models import BACKENDS, DEFAULT_TIMEOUT, Choice

if TYPE_CHECKING:
    from trueup.auditors.differential.session import Options

HOOK_MAX_CALLS = 100


def configure(parser: ArgumentParser) -> None:
    scope = parser.add_argument_group("what to audit (on a terminal, nothing starts a dialogue)")
    scope.add_argument("ids", nargs="*", metavar="ID", help="these requirements")
    scope.add_argument(
        "--segment",
        type=lambda text: [name.strip() for name in text.split(",")],
        action="extend",
        default=[],
        metavar="NAME,...",
        help="the done requirements of these arrows",
    )
    change = scope.add_mutually_exclusive_group()
    change.add_argument("--base", metavar="REF", help="those touched since the merge base with REF")
    change.add_argument("--staged", action="store_true", help="those that the index touches")
    change.add_argument(
        "--hook",
        action="store_true",
        help=f"run as the manual hook: implies --yes, --no-write and --max-calls {HOOK_MAX_CALLS}",
    )
    scope.add_argument("--with-tests", action="store_true", help="show B the citing tests too")
    scope.add_argument("--description", metavar="TEXT", help="one line about the project, for A")

    model = parser.add_argument_group("the model")
    model.add_argument("--backend", choices=BACKENDS, help="default: claude")
    model.add_argument("--model", metavar="NAME", help="the model for every call")
    model.add_argument("--base-url", metavar="URL", help="the server of `openai` or `anthropic`")
    model.add_argument("--command", metavar="CMD", help="reads a prompt, and prints the answer")
    model.add_argument(
        "--timeout",
        type=_seconds,
        default=DEFAULT_TIMEOUT,
        metavar="SECONDS",
        help=f"for one call (default: {DEFAULT_TIMEOUT:g})",
    )
    model.add_argument("--jobs", type=_at_least(1), metavar="N", help="calls at once (default: 6)")

    cost = parser.add_argument_group("the cost")
    cost.add_argument("--runs", type=int, metavar="N", help="blind runs each way (default: 3)")
    cost.add_argument("--yes", action="store_true", help="agree to the cost, and to all on offer")
    cost.add_argument("--max-calls", type=_at_least(0), metavar="N", help="never make more calls")
    cost.add_argument(
        "--dry-run", action="store_true", help="print the blind prompts; send nothing"
    )
    cost.add_argument("--fresh", action="store_true", help="ask again what the cache holds")
    cost.add_argument(
        "--price", type=_price, metavar="IN,OUT", help="US dollars for a million tokens"
    )
    parser.add_argument("--no-write", action="store_true", help="print the records instead")
    flags.add_shared_flags(parser)


def run(args: Namespace) -> int:
    from trueup.auditors.differential.session import Session

    target = _hook_target(args.folder) if args.hook else flags.target_of(args)
    session = Session(target, _options(args))
    if args.hook and not (args.ids or args.segment):
        chosen = session.scope.touched_if_wanted()
    else:
        chosen = session.scope.choose(args.ids, args.segment)
    if args.dry_run:
        return flags.finish(session.rehearse(chosen), args, text=session.prompts_as_text)
    report = session.audit(chosen)
    flags.finish(report, args, text=session.report_as_text)
    if session.trouble:
        raise TrueupError(session.trouble)
    return 0


def action_report(
    target: Target, *, backend: str, model: str | None, base_url: str | None, max_calls: int
) -> Report:
    """Audit the touched requirements within the cap. What stands in the way becomes a note."""
    from trueup.auditors.differential.session import Options, Session

    choice = Choice(backend, model or None, base_url or None)
    try:
        session = Session(target, Options(choice, max_calls=max_calls, agreed=True, writes=False))
        return session.audit(session.scope.touched_if_wanted())
    except TrueupError as error:
        note = f"The differential audit did not run: {str(error).rstrip('.')}."
        return Report(notes=(note,), scope=target.description, data={"audits": []})


def _options(args: Namespace) -> Options:
    from trueup.auditors.differential.session import Options

    return Options(
        Choice(args.backend, args.model, args.base_url, args.command, args.timeout),
        runs=args.runs,
        description=args.description,
        with_tests=args.with_tests,
        jobs=args.jobs,
        max_calls=HOOK_MAX_CALLS if args.hook and args.max_calls is None else args.max_calls,
        price=args.price,
        fresh=args.fresh,
        agreed=args.yes or args.hook or args.dry_run,
        writes=not (args.no_write or args.hook),
        select=tuple(args.select),
        ignore=tuple(args.ignore),
    )


def _hook_target(folder: str) -> Target:
    """With nothing staged, a manual run is about what is not committed yet."""
    repo = Repository.open(folder)
    target = flags.hook_target(repo, os.environ)
    return repo.since("HEAD") if not target.change and repo.head else target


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


def _price(text: str) -> tuple[float, float]:
    read, comma, written = text.replace("$", "").partition(",")
    if not comma:
        raise ArgumentTypeError("it takes two prices, for input and output, such as `3,15`")
    return _number(read), _number(written)


def _number(text: str) -> float:
    try:
        if isfinite(number := float(text)) and number >= 0:
            return number
    except ValueError:
        pass
    raise ArgumentTypeError(f"`{text}` is not a number of at least 0")
