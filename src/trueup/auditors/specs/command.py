"""`trueup specs`."""

from argparse import ArgumentParser, Namespace

from trueup.auditors.specs.ids import names_in
from trueup.auditors.specs.settings import Options
from trueup.console import flags
from trueup.engine.run import run as run_audit


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "ids", nargs="*", metavar="ID", help="show these, as ID or FEATURE/ID, beside their code"
    )
    flags.add_change_flags(parser)
    flags.add_shared_flags(parser)


def run(args: Namespace) -> int:
    options = Options(requirements=names_in(args.ids))._asdict()
    request = flags.request_of(args, auditors=("specs",), own_command=True, options=options)
    return flags.finish(run_audit(flags.target_of(args), request), args)
