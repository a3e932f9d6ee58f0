"""`trueup health`."""

from __future__ import annotations

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from trueup.auditors.health.settings import Options
from trueup.console import flags
from trueup.console.output import inform
from trueup.engine.run import run as run_audit
from trueup.model import TrueupError

if TYPE_CHECKING:
    from trueup.model.advisories import AdvisoryAnswer, AdvisorySource, Release
    from trueup.model.calendar import Calendar


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--offline", action="store_true", help="use no network")
    parser.add_argument(
        "--osv-db", metavar="DIR", help="take advisories from this folder of OSV records or zips"
    )
    parser.add_argument(
        "--eol-db", metavar="DIR", help="take end-of-life dates from a checkout of endoflife.date"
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
    from trueup.facts.secrets.tokens import start_scanner

    target = flags.target_of(args)
    start_scanner()  # Ahead of the other imports, as the audit would wait for it.
    from trueup.auditors.health import state_files, writer

    osv_db = args.osv_db and flags.path_of(args.osv_db, args)
    calendar = _calendar(flags.path_of(args.eol_db, args)) if args.eol_db else None
    options = Options(_advisories(args.offline, osv_db), args.literal, calendar)._asdict()
    if args.write:
        # A broken state is refused before the audit takes its time.
        state_files.read_state(target.repo.root)
    request = flags.request_of(args, auditors=("health",), own_command=True, options=options)
    report = state_files.with_requirements(run_audit(target, request), target.repo)
    score = report.data["health_score"]
    if score is None and (args.write or args.min_score is not None):
        flag = "--write" if args.write else "--min-score"
        raise TrueupError(
            f"{flag} needs a score, but there is no source file in {target.repo.root}"
        )
    if args.write:
        inform(f"wrote {' and '.join(state_files.write(target.repo.root, report))}")
    status = flags.finish(report, args, text=writer.as_text)
    if isinstance(score, int) and score < (args.min_score or 0):
        inform(f"the health score of {score} is under the minimum of {args.min_score}")
        return 1
    return status


def advisory_options(*, offline: bool, osv_db: str | None) -> dict[str, Any]:
    return Options(_advisories(offline, osv_db))._asdict()


def _calendar(folder: str) -> Calendar:
    from trueup.auditors.health.end_of_life import product_pages
    from trueup.services.end_of_life_folder import read_calendar

    return read_calendar(folder, product_pages())


def _advisories(offline: bool, osv_db: str | None) -> AdvisorySource | None:
    """The folder if there is one, or else OSV's API."""
    if osv_db and not os.path.isdir(osv_db):
        raise TrueupError(
            f"--osv-db: {osv_db} is not a folder; name one of OSV records or zip files"
        )
    return _OnDemand(osv_db) if osv_db or not offline else None


class _OnDemand:
    """Spares a commit that touches no manifest the import of pydantic and requests."""

    def __init__(self, folder: str | None) -> None:
        self._folder = folder

    @cached_property
    def _source(self) -> AdvisorySource:
        if self._folder:
            from trueup.services.osv_folder import OsvFolder

            return OsvFolder(self._folder)
        from trueup.services.osv import OsvApi

        return OsvApi(os.environ)

    def look_up(self, releases: Sequence[Release]) -> AdvisoryAnswer:
        return self._source.look_up(releases)
