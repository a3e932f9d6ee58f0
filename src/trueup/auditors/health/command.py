"""`trueup health`."""

from __future__ import annotations

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from trueup.console import flags
from trueup.console.output import inform
from trueup.engine.run import run as run_audit
from trueup.model import Report, TrueupError

if TYPE_CHECKING:
    from trueup.model.advisories import AdvisorySource, Answer, Release

# Of each rule, in the terminal. The other formats have them all.
_SHOWN = 10


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--offline", action="store_true", help="use no network")
    parser.add_argument(
        "--osv-db", metavar="DIR", help="take advisories from this folder of OSV records or zips"
    )
    parser.add_argument(
        "--literal",
        action="store_true",
        help="ask a library for a Dockerfile and an env template too",
    )
    parser.add_argument(
        "--write", action="store_true", help="write the report and the state under .ai_agency"
    )
    parser.add_argument("--min-score", type=_score, metavar="N", help="exit 1 under this score")
    flags.add_change_flags(parser)
    flags.add_shared_flags(parser)


def _score(text: str) -> int:
    if not text.isdecimal() or int(text) > 100:
        raise ArgumentTypeError(f"`{text}` is not a whole number from 0 to 100")
    return int(text)


def run(args: Namespace) -> int:
    from trueup.auditors.health import state_files

    target = flags.target_of(args)
    osv_db = args.osv_db and _from_folder(args.osv_db, args.folder)
    options = advisory_options(offline=args.offline, osv_db=osv_db) | {"literal": args.literal}
    state = state_files.read_state(target.repo.root) if args.write else None
    request = flags.request_of(args, auditors=("health",), own_command=True, options=options)
    report = state_files.with_requirements(run_audit(target, request), target.repo)
    score = report.data["health_score"]
    if score is None and (state or args.min_score is not None):
        flag = "--write" if state else "--min-score"
        raise TrueupError(
            f"{flag} needs a score, but there is no source file in {target.repo.root}"
        )
    if state:
        inform(f"wrote {' and '.join(state_files.write(target.repo.root, report, state))}")
    status = flags.finish(report, args, text=_text)
    if isinstance(score, int) and score < (args.min_score or 0):
        inform(f"the health score of {score} is under the minimum of {args.min_score}")
        return 1
    return status


def _from_folder(path: str, folder: str) -> str:
    """A relative path may start where the command was typed, or in the folder that `-C` names."""
    return path if os.path.exists(path) else os.path.normpath(os.path.join(folder, path))


def advisory_options(*, offline: bool, osv_db: str | None) -> dict[str, Any]:
    """The audit's source of advisories: the folder if there is one, or else OSV's API."""
    if osv_db and not os.path.isdir(osv_db):
        raise TrueupError(
            f"--osv-db: {osv_db} is not a folder; name one of OSV records or zip files"
        )

    def make() -> AdvisorySource:
        if osv_db:
            from trueup.services.osv_folder import OsvFolder

            return OsvFolder(osv_db)
        from trueup.services.osv import OsvApi

        return OsvApi(os.environ)

    return {"advisories": _OnDemand(make)} if osv_db or not offline else {}


class _OnDemand:
    """Spares a commit that touches no manifest the import of pydantic and requests."""

    def __init__(self, make: Callable[[], AdvisorySource]) -> None:
        self._make = make

    @cached_property
    def _source(self) -> AdvisorySource:
        return self._make()

    def look_up(self, releases: Sequence[Release]) -> Answer:
        return self._source.look_up(releases)


def _text(report: Report, colour: bool) -> str:
    from trueup.report import text
    from trueup.report.labels import tally

    seen: Counter[str] = Counter()
    shown = []
    for finding in report.findings:
        seen[finding.rule] += 1
        if seen[finding.rule] <= _SHOWN:
            shown.append(finding)
    cuts = [
        f"{count - _SHOWN:,} more of `{rule}` are not shown; `--format markdown` has them all."
        for rule, count in seen.items()
        if count > _SHOWN
    ]
    short = replace(report, findings=tuple(shown), notes=(*report.notes, *cuts))
    return text.render(short, colour).replace(tally(short), tally(report), 1)
