"""`trueup protocol`."""

from __future__ import annotations

import os
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

from trueup.auditors.protocol import fleet_output
from trueup.console import flags
from trueup.console.output import inform, write
from trueup.engine.run import run as run_audit
from trueup.model import Report, TrueupError


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--registry", metavar="FILE", help="the list of repositories: Markdown, YAML or TOML")
    add("--workspace", metavar="DIR", help="look for each repository in this folder first")
    add("--pack", action="append", default=[], metavar="FILE", help="a rule pack, or `core`")
    add(
        "--repo",
        type=lambda text: [name.strip() for name in text.split(",")],
        action="extend",
        default=[],
        metavar="NAME,...",
        help="audit only these repositories",
    )
    add("--clone", action="store_true", help="fetch the repositories that are git URLs")
    add("--jobs", type=_positive, default=8, metavar="N", help="clones at a time (default: 8)")
    add("--shard", type=_shard, metavar="I/N", help="audit part I of N, for `trueup merge`")
    add("--discover", metavar="DIR", help="print a registry and a pack for the repositories here")
    add("--pack-schema", action="store_true", help="print the JSON schema of rule packs")
    fleet_output.add_patch_flag(parser)
    flags.add_shared_flags(parser)


def run(args: Namespace) -> int:
    if args.pack_schema:
        from trueup.auditors.protocol.pack import json_schema
        from trueup.report.json import dumps

        write(dumps(json_schema()), args.output)
        return 0
    if args.discover:
        from trueup.auditors.protocol.discovery import discover

        saved_in = os.path.dirname(os.path.abspath(args.output)) if args.output else args.folder
        write(discover(_folder("--discover", args.discover, args), saved_in), args.output)
        return 0
    with ExitStack() as stack:
        options = _options(args) | ({"cloner": _cloner(args.jobs, stack)} if args.clone else {})
        request = flags.request_of(args, auditors=("protocol",), own_command=True, options=options)
        target = flags.target_of(args)
        # The past of the folder that the command runs in has no bearing on this audit.
        target.repo.notes.clear()
        report = run_audit(target, request)
    data = dict(report.data)
    run_facts: Any = data.pop("run")
    report = replace(report, data=data, notes=tuple(sorted(report.notes)), scope=run_facts["scope"])
    if args.shard:
        report = _as_shard(report, run_facts["digest"], args)
    return fleet_output.finish(report, args)


def _as_shard(report: Report, digest: str, args: Namespace) -> Report:
    from trueup.auditors.protocol.shards import as_shard

    index, count = args.shard
    if args.format != "json":
        return replace(report, scope=f"shard {index}/{count} of {report.scope}")
    asked = sorted(args.select), sorted(args.ignore), args.fail_on
    return as_shard(report, index, count, f"{digest} {asked}")


def _options(args: Namespace) -> dict[str, Any]:
    return {
        "registry": args.registry and _path(args.registry, args),
        "packs": [name if name == "core" else _path(name, args) for name in args.pack],
        "workspace": args.workspace and _folder("--workspace", args.workspace, args),
        "shard": args.shard,
        "repos": args.repo,
    }


def _path(name: str, args: Namespace) -> str:
    """As with git, a relative path starts at `-C`'s folder, unless it only exists from here."""
    there = os.path.join(args.folder, name)
    return os.path.abspath(name if os.path.exists(name) and not os.path.exists(there) else there)


def _folder(flag: str, name: str, args: Namespace) -> str:
    if not os.path.isdir(folder := _path(name, args)):
        raise TrueupError(f"{flag}: {name} is not a folder")
    return folder


def _cloner(jobs: int, stack: ExitStack) -> object:
    from trueup.services.clones import Clones

    return stack.enter_context(Clones(jobs, _progress))


@contextmanager
def _progress(total: int) -> Iterator[Callable[[], None]]:
    """A bar on a terminal, and a single line in a log."""
    if not sys.stderr.isatty():
        inform(f"fetching {total:,} {'repository' if total == 1 else 'repositories'}")
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Fetching", total=total)
        yield lambda: bar.advance(task)


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"`{text}` is not a number from 1 up")
    return int(text)


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text.strip())
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise ArgumentTypeError(f"`{text}` is not I/N with I from 1 to N, such as 2/4")
    return int(match[1]), int(match[2])
