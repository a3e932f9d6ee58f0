"""`trueup protocol`, and the ending that it shares with `trueup merge`."""

import os
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

from trueup.auditors.protocol.settings import Cloner, Options, RunFacts
from trueup.console import flags
from trueup.console.output import inform, write
from trueup.console.terminal import progress
from trueup.engine.run import run as run_audit
from trueup.model import Finding, Report, TrueupError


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
    add_patch_flag(parser)
    flags.add_shared_flags(parser)


def run(args: Namespace) -> int:
    if args.pack_schema:
        from trueup.auditors.protocol.pack import json_schema
        from trueup.report.json import dumps

        write(dumps(json_schema()), args.output)
        return 0
    if args.discover:
        from trueup.auditors.protocol.discovery import discover
        from trueup.facts.secrets.masking import without_secrets

        saved_in = os.path.dirname(os.path.abspath(args.output)) if args.output else args.folder
        proposal = discover(_folder("--discover", args.discover, args), saved_in)
        write(without_secrets(proposal), args.output)
        return 0
    target, runs = flags.target_of(args), list[RunFacts]()
    # The past of the folder that the command runs in has no bearing on this audit.
    irrelevant = set(target.repo.notes)
    with _cloner(args) as cloner:
        options = _options(args)._replace(cloner=cloner, on_run=runs.append)._asdict()
        request = flags.request_of(args, auditors=("protocol",), own_command=True, options=options)
        report = run_audit(target, request)
    notes = tuple(sorted(set(report.notes) - irrelevant))
    report = replace(report, notes=notes, scope=runs[0].scope)
    return finish(_as_shard(report, runs[0].digest, args) if args.shard else report, args)


def _as_shard(report: Report, digest: str, args: Namespace) -> Report:
    from trueup.fleet.shards import as_shard

    index, count = args.shard
    if args.format != "json":
        return replace(report, scope=f"shard {index}/{count} of {report.scope}")
    asked = sorted(args.select), sorted(args.ignore), args.fail_on
    return as_shard(report, index, count, f"{digest} {asked}")


def _options(args: Namespace) -> Options:
    return Options(
        registry=args.registry and flags.path_of(args.registry, args),
        packs=[name if name == "core" else flags.path_of(name, args) for name in args.pack],
        workspace=args.workspace and _folder("--workspace", args.workspace, args),
        shard=args.shard,
        repos=args.repo,
    )


def _folder(flag: str, name: str, args: Namespace) -> str:
    if not os.path.isdir(folder := flags.path_of(name, args)):
        raise TrueupError(f"{flag}: {name} is not a folder")
    return folder


def _cloner(args: Namespace) -> AbstractContextManager[Cloner | None]:
    if not args.clone:
        return nullcontext()
    from trueup.services.clones import Clones

    return Clones(args.jobs, _progress)


def _progress(total: int) -> AbstractContextManager[Callable[[], None]]:
    """A bar on a terminal, and a single line in a log."""
    if not sys.stderr.isatty():
        inform(f"fetching {total:,} {'repository' if total == 1 else 'repositories'}")
    return progress("Fetching", total)


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"`{text}` is not a number from 1 up")
    return int(text)


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text.strip())
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise ArgumentTypeError(f"`{text}` is not I/N with I from 1 to N, such as 2/4")
    return int(match[1]), int(match[2])


def add_patch_flag(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--patch-dir", metavar="DIR", help="also write each repository's patch to DIR/NAME.patch"
    )


def finish(report: Report, args: Namespace) -> int:
    from trueup.auditors.protocol import writer

    if args.patch_dir:
        _write_patches(report, args.patch_dir)
    return flags.finish(writer.with_overview(report), args, text=writer.render)


def _write_patches(report: Report, folder: str) -> None:
    from trueup.report import patch

    os.makedirs(folder, exist_ok=True)
    by_repo: dict[str | None, list[Finding]] = {}
    for finding in report.findings:
        if finding.fix:
            by_repo.setdefault(finding.repo, []).append(finding)
    owners: dict[str, str | None] = {}
    for repo, findings in by_repo.items():
        name = re.sub(r"[^\w.+@ -]|^\.", "_", repo or "here") + ".patch"
        if owners.setdefault(name.lower(), repo) != repo:
            raise TrueupError(f"--patch-dir: {owners[name.lower()]} and {repo} would share {name}")
        write(patch.render(replace(report, findings=tuple(findings))), os.path.join(folder, name))
