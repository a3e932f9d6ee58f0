"""`trueup completion`."""

from argparse import ArgumentParser, Namespace

from trueup.console.output import write


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish"))


def run(args: Namespace) -> int:
    import shtab

    from trueup.cli.main import full_parser

    write(shtab.complete(full_parser(), args.shell) + "\n")
    return 0
