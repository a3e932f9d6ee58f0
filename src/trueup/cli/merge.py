"""`trueup merge`."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import replace

from trueup.auditors.protocol import command
from trueup.console import flags
from trueup.engine import registry
from trueup.engine.config import Config
from trueup.engine.policy import Policy
from trueup.engine.redaction import redacted
from trueup.model import Report, Source, TrueupError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "reports", nargs="+", metavar="REPORT", help="a shard's JSON report, or a folder of them"
    )
    command.add_patch_flag(parser)
    flags.add_shared_flags(parser)


def run(args: Namespace) -> int:
    from trueup.auditors.protocol import shards

    files = [file for name in args.reports for file in _files(name, args.folder)]
    report = shards.merge((file, _text(file)) for file in files)
    return command.finish(redacted(_judged_again(report, args)), args)


def _files(name: str, folder: str) -> Iterator[str]:
    path = os.path.normpath(os.path.join(folder, name))
    if not os.path.isdir(path):
        yield path
        return
    found = [os.path.join(top, file) for top, _, files in os.walk(path) for file in files]
    if not (reports := sorted(file for file in found if file.endswith(".json"))):
        raise TrueupError(f"{name}: there is no JSON report in this folder")
    yield from reports


def _text(file: str) -> str:
    with open(file, "rb") as stream:
        # PowerShell's `>` writes UTF-16.
        return Source.decode(file, stream.read()).text


def _judged_again(report: Report, args: Namespace) -> Report:
    """Each shard's verdicts stand, unless a flag of this command says otherwise."""
    registry.check_rules(args.select, "--select", report.rules)
    registry.check_rules(args.ignore, "--ignore", report.rules)
    policy = Policy(Config(), flags.request_of(args, own_command=True))
    kept = []
    for finding in report.findings:
        if judged := policy.judge(finding, report.rules[finding.rule]):
            kept.append(judged if args.fail_on else finding)
    return replace(report, findings=tuple(kept))
