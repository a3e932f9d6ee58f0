"""`trueup specs`."""

from argparse import ArgumentParser, Namespace

from trueup.auditors.specs.settings import Options
from trueup.console import flags
from trueup.engine.run import run as run_audit


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "ids", nargs="*", metavar="ID", help="show these requirements beside their code and tests"
    )
    flags.add_change_flags(parser)
    flags.add_shared_flags(parser)


def run(args: Namespace) -> int:
    options = Options(requirements=flags.comma_list(" ".join(args.ids)))._asdict()
    request = flags.request_of(args, auditors=("specs",), own_command=True, options=options)
    return flags.finish(run_audit(flags.target_of(args), request), args)
