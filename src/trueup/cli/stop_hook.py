"""`trueup stop-hook`: hands an agent the drift that it caused, before it ends its turn."""

import json
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace

from trueup.console import flags
from trueup.console.output import write
from trueup.engine import registry
from trueup.engine.policy import Request
from trueup.engine.run import run as run_audit
from trueup.model import TrueupError
from trueup.repo.repository import Repository
from trueup.report import render

_REQUEST = "Your changes made the statements below untrue. Mend each one, or say why it stands."


def configure(parser: ArgumentParser) -> None:
    flags.add_folder_flag(parser)
    flags.add_only_flag(parser)
    parser.add_argument("--base", default="HEAD", metavar="REF", help="default: HEAD")


def run(args: Namespace) -> int:
    # The agent was sent back once already. A second time could loop for ever.
    if not _is_second_stop():
        _hand_back(args)
    return 0


def _is_second_stop() -> bool:
    try:
        return not sys.stdin.isatty() and bool(json.load(sys.stdin).get("stop_hook_active"))
    except (ValueError, AttributeError) as error:
        raise TrueupError(f"standard input is not a stop hook's JSON: {error}") from error


def _hand_back(args: Namespace) -> None:
    registry.check_auditors(args.only, "--only")
    repo = Repository.open(args.folder)
    target = repo.since(args.base) if repo.head else repo.whole()
    report = run_audit(target, Request(auditors=tuple(args.only)))
    if failing := tuple(finding for finding in report.findings if finding.fails):
        text = render(replace(report, findings=failing, sections=()), "text")
        write(json.dumps({"decision": "block", "reason": f"{_REQUEST}\n\n{text}"}) + "\n")
