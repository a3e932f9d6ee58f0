"""`trueup specs`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from trueup.cli import common
from trueup.engine.run import run as run_audit


def configure(parser: ArgumentParser) -> None:
    common.add_change_flags(parser)
    common.add_shared_flags(parser)


def run(args: Namespace) -> int:
    request = common.request_of(args, auditors=("specs",), own_command=True)
    return common.finish(run_audit(common.target_of(args), request), args)
