"""The ending that `trueup protocol` and `trueup merge` share."""

from __future__ import annotations

import os
import re
from argparse import ArgumentParser, Namespace

from trueup.console import flags
from trueup.console.output import write
from trueup.model import Report, TrueupError


def add_patch_flag(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--patch-dir", metavar="DIR", help="also write each repository's patch to DIR/NAME.patch"
    )


def finish(report: Report, args: Namespace) -> int:
    from trueup.auditors.protocol import writer as fleet

    if args.patch_dir:
        _write_patches(report, args.patch_dir)
    return flags.finish(fleet.with_overview(report), args, text=fleet.render)


def _write_patches(report: Report, folder: str) -> None:
    from dataclasses import replace

    from trueup.report import patch

    os.makedirs(folder, exist_ok=True)
    by_repo: dict[str | None, list[int]] = {}
    for index, finding in enumerate(report.findings):
        if finding.fix:
            by_repo.setdefault(finding.repo, []).append(index)
    owners: dict[str, str | None] = {}
    for repo, indexes in by_repo.items():
        name = re.sub(r"[^\w.+@ -]|^\.", "_", repo or "here") + ".patch"
        if owners.setdefault(name.lower(), repo) != repo:
            raise TrueupError(f"--patch-dir: {owners[name.lower()]} and {repo} would share {name}")
        findings = tuple(report.findings[index] for index in indexes)
        write(patch.render(replace(report, findings=findings)), os.path.join(folder, name))
