"""`trueup explain`."""

from argparse import ArgumentParser, Namespace

from trueup.auditors import NAMES
from trueup.console.output import write
from trueup.engine import registry


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("rule", nargs="?", metavar="RULE", help="a rule, or an auditor")
    parser.add_argument("--format", choices=("text", "markdown"), default="text")


def run(args: Namespace) -> int:
    from trueup.cli import rule_pages

    rules = list(registry.all_rules().values())
    if args.rule:
        registry.check_rules([args.rule], "explain")
        rules = [rule for rule in rules if registry.names_rule(args.rule, rule.id)]
    if args.format == "markdown":
        write(rule_pages.manual(rules))
    elif not args.rule or args.rule in (*NAMES, registry.ENGINE):
        write(rule_pages.listing(rules))
    else:
        write("\n".join(map(rule_pages.page, rules)))
    return 0
