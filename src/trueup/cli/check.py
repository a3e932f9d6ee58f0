"""`trueup check`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from trueup.cli import common
from trueup.engine import registry
from trueup.engine.run import run as run_audit


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="report on these files only")
    common.add_change_flags(parser)
    common.add_only_flag(parser)
    common.add_shared_flags(parser)


def run(args: Namespace) -> int:
    registry.check_auditors(args.only, "--only")
    target = common.target_of(args)
    files = common.files_of(args.files, args.folder, target) if args.files else None
    report = run_audit(target, common.request_of(args, auditors=tuple(args.only), files=files))
    if args.files:
        named = ", ".join(args.files) if len(args.files) <= 3 else f"{len(args.files)} paths"
        report = replace(report, scope=f"{named} in {report.scope}" if target.change else named)
    return common.finish(report, args)
