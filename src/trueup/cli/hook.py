"""The entry point of the pre-commit hooks."""

import os
from argparse import ArgumentParser, Namespace
from functools import partial

from trueup.console import flags
from trueup.engine import registry
from trueup.engine.run import run as run_audit
from trueup.repo.git_trees import IndexTree
from trueup.repo.repository import Repository


def configure(parser: ArgumentParser) -> None:
    flags.add_only_flag(parser)
    parser.add_argument("--osv-db", metavar="DIR", help="check advisories against this folder")
    flags.add_shared_flags(parser)


def run(args: Namespace) -> int:
    registry.check_auditors(args.only, "--only")
    options = {}
    if args.osv_db:
        from trueup.auditors.health.command import advisory_options

        options = advisory_options(offline=True, osv_db=args.osv_db)
    target = flags.hook_target(Repository.open(args.folder), os.environ)
    report = run_audit(target, flags.request_of(args, auditors=tuple(args.only), options=options))
    if args.format == "text" and not args.output and not (report.findings or report.notes):
        return 0
    if args.format == "text" and report.exit_status and isinstance(target.tree, IndexTree):
        from trueup.cli.fix_command import fix_instructions
        from trueup.report.text import render

        ending = fix_instructions(report, target.repo, args.only)
        return flags.finish(report, args, text=partial(render, how_to_fix=ending))
    return flags.finish(report, args)
