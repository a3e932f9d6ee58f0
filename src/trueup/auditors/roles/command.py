"""`trueup roles`."""

import os
from argparse import ArgumentParser, Namespace
from dataclasses import replace

from trueup.auditors.roles.settings import Options
from trueup.console import flags
from trueup.engine.run import run as run_audit
from trueup.model import TrueupError

ERAS = ("pong", "post-pong", "markdown")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "directory", nargs="?", metavar="DIR", help="audit only the roles in and below this folder"
    )
    parser.add_argument(
        "--era", choices=ERAS, help="the generation of tmux-a2a-postman (default: inferred)"
    )
    flags.add_change_flags(parser)
    flags.add_shared_flags(parser)


def run(args: Namespace) -> int:
    from trueup.auditors.roles.writer import render

    if args.directory is not None:
        if not os.path.exists(path := flags.path_of(args.directory, args)):
            advice = "name the folder of a role configuration"
            raise TrueupError(f"{args.directory}: no such folder; {advice}")
        args.folder = path if os.path.isdir(path) else os.path.dirname(path)
    target = flags.target_of(args)
    folder = None if args.directory is None else target.repo.relative(os.path.realpath(args.folder))
    options = Options(args.era, folder, args.directory)._asdict()
    request = flags.request_of(args, auditors=("roles",), own_command=True, options=options)
    report = run_audit(target, replace(request, keep_problems=True))
    if args.directory is not None:
        where = f"{args.directory}, in {report.scope}" if target.change else args.directory
        report = replace(report, scope=where)
    return flags.finish(report, args, text=render)
