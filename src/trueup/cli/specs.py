"""`trueup specs`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from trueup.cli import common
from trueup.engine.run import run as run_audit


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "ids", nargs="*", metavar="ID", help="show these requirements beside their code and tests"
    )
    common.add_change_flags(parser)
    common.add_shared_flags(parser)


def run(args: Namespace) -> int:
    options = {"requirements": common.comma_list(" ".join(args.ids))}
    request = common.request_of(args, auditors=("specs",), own_command=True, options=options)
    return common.finish(run_audit(common.target_of(args), request), args)
