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
from trueup.fleet.flags import add_patch_flag
from trueup.model import Report, Source, TrueupError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "reports", nargs="+", metavar="REPORT", help="a shard's JSON report, or a folder of them"
    )
    add_patch_flag(parser)
    flags.add_shared_flags(parser)


def run(args: Namespace) -> int:
    from trueup.auditors.protocol.shards import merge as merge_protocol
    from trueup.fleet import writer
    from trueup.fleet.shards import merge_fleet, read_set

    files = [file for name in args.reports for file in _files(name, args.folder)]
    shards = read_set((file, _text(file)) for file in files)
    if shards[0].is_of_fleet:
        report, records = merge_fleet(shards)
        return writer.finish(_judged_again(report, args, own_command=False), records, args)
    report = _judged_again(merge_protocol(shards), args, own_command=True)
    # A released shard may still hold a secret.
    return command.finish(redacted(report), args)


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


def _judged_again(report: Report, args: Namespace, *, own_command: bool) -> Report:
    """Each shard's verdicts stand, unless a flag of this command says otherwise."""
    registry.check_rules(args.select, "--select", report.rules)
    registry.check_rules(args.ignore, "--ignore", report.rules)
    policy = Policy(Config(), flags.request_of(args, own_command=own_command))
    kept = []
    for finding in report.findings:
        # Each is judged as in its own repository, which may have opted in to its rule.
        rule = replace(report.rules[finding.rule], opt_in=False)
        if judged := policy.judge(replace(finding, repo=None), rule):
            kept.append(replace(finding, fails=judged.fails) if args.fail_on else finding)
    return replace(report, findings=tuple(kept))
