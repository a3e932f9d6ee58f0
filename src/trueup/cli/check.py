"""`trueup check`."""

import os
import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from dataclasses import replace

from trueup.console import flags
from trueup.engine import registry
from trueup.engine.run import run as run_audit
from trueup.model import TrueupError, nearest
from trueup.model.phrases import counted
from trueup.repo.repository import Target


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="report on these files only")
    flags.add_change_flags(parser)
    flags.add_only_flag(parser)
    flags.add_known_flag(parser)
    flags.add_shared_flags(parser)


def run(args: Namespace) -> int:
    registry.check_auditors(args.only, "--only")
    target = flags.target_of(args)
    if not target.change:
        target.history.prefetch_commits()
    files = _named_files(args.files, args.folder, target) if args.files else None
    report = run_audit(target, flags.request_of(args, auditors=tuple(args.only), files=files))
    if args.files:
        named = ", ".join(args.files) if len(args.files) <= 3 else f"{len(args.files)} paths"
        scope = f"{named} in {report.scope}" if target.change else named
        report = replace(report, scope=scope).with_notes(*_unread(args, target))
    report = replace(report, notes=(*_fleet_hints(args, target), *report.notes))
    return flags.finish(flags.hide_known_unless_asked(report, args), args)


def _named_files(names: Iterable[str], folder: str, target: Target) -> frozenset[str]:
    """The files that command-line arguments name, with each folder opened up."""
    tree, files = target.tree, set()
    for name in names:
        path = target.repo.relative(os.path.join(folder, name))
        if path is None:
            raise TrueupError(
                f"{name} is outside {target.repo.root}; use -C for another repository"
            )
        if target.change and path in target.change.removed:
            continue
        if not tree.exists(path):
            if os.path.lexists(os.path.join(folder, name)):
                target.repo.note(f"`{name}` was not audited: it is ignored, or not in the index.")
                continue
            hint = nearest(path, tree.named(os.path.basename(path), any_case=True))
            raise TrueupError(f"{name}: no such file{hint}")
        real = tree.resolve(path)
        files |= {path, path if real is None else real, *tree.under(path if real is None else real)}
    return frozenset(files)


def _fleet_hints(args: Namespace, target: Target) -> Iterator[str]:
    """Someone who means many repositories must not take this report for theirs."""
    if len(folders := list(dict.fromkeys(args.folders))) > 1:
        yield (
            f"Only the last `-C` counts, so only `{args.folder}` was audited. "
            f"`trueup fleet {shlex.join(folders)}` audits them all."
        )
    if target.change or args.files:
        return
    from trueup.fleet.members import clones_in

    # Many a repository has a stray clone in it.
    clones = clones_in(args.folder)
    if len(clones) > bool(target.repo.git):
        yield (
            f"This folder holds {counted(len(clones), 'repository')}, whose history and settings "
            f"were not read. `trueup fleet {shlex.quote(args.folder)}` audits each one."
        )


def _unread(args: Namespace, target: Target) -> Iterator[str]:
    """A page that was asked for by name must not seem to pass when no auditor knows it."""
    if target.change:
        return
    read = set(target.tree.paths_read)
    for name in args.files:
        path = target.repo.relative(os.path.join(args.folder, name))
        if path and path.endswith((".md", ".mdc")) and target.tree.resolve(path) not in read:
            yield f"No auditor reads `{name}`. `include` under [instructions] can add it."
