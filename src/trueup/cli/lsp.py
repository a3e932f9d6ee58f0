"""`trueup lsp`."""

from argparse import ArgumentParser, Namespace


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="the default; some editors pass it")


def run(args: Namespace) -> int:
    from trueup.lsp.server import serve

    serve()
    return 0
