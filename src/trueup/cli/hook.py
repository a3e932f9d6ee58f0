"""The entry point of the pre-commit hooks."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping

from trueup.cli import common
from trueup.engine import registry
from trueup.engine.run import run as run_audit
from trueup.repo.repository import Repository, Target


def configure(parser: ArgumentParser) -> None:
    common.add_only_flag(parser)
    parser.add_argument("--osv-db", metavar="DIR", help="check advisories against this folder")
    common.add_shared_flags(parser)


def run(args: Namespace) -> int:
    registry.check_auditors(args.only, "--only")
    options = common.health_options(offline=True, osv_db=args.osv_db)
    target = hook_target(Repository.open(args.folder), os.environ)
    report = run_audit(target, common.request_of(args, auditors=tuple(args.only), options=options))
    if args.format == "text" and not args.output and not (report.findings or report.notes):
        return 0
    return common.finish(report, args)


def hook_target(repo: Repository, environment: Mapping[str, str]) -> Target:
    """What the user means by this run: a pushed range, the commit being made, or everything."""
    start, end = (environment.get(f"PRE_COMMIT_{edge}_REF") for edge in ("FROM", "TO"))
    if start and end:
        head = repo.commit(end)
        return repo.between(repo.merge_base(repo.commit(start), head), head)
    if not repo.git:
        return repo.whole()
    staged = repo.staged()
    # Git sets this variable for the hooks of a commit, also when nothing is staged.
    if "GIT_INDEX_FILE" in environment or (staged.change and staged.change.paths):
        return staged
    return repo.whole()
