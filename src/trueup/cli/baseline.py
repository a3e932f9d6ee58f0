"""`trueup baseline`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from trueup.cli import common
from trueup.cli.output import inform, write
from trueup.engine import registry
from trueup.engine.baseline import render_baseline
from trueup.engine.policy import Request
from trueup.engine.run import run as run_audit


def configure(parser: ArgumentParser) -> None:
    common.add_folder_flag(parser)
    common.add_only_flag(parser)
    parser.add_argument("--output", metavar="FILE", help="write the baseline to this file")


def run(args: Namespace) -> int:
    registry.check_auditors(args.only, "--only")
    request = Request(auditors=tuple(args.only), use_baseline=False, ignore=(registry.ENGINE,))
    report = run_audit(common.target_of(args), request)
    for note in report.notes:
        inform(f"note: {note}")
    write(render_baseline(report.findings), args.output)
    return 0
