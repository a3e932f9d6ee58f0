"""Score `trueup recheck` on the corrections that came with their change, and on ordinary commits.

usage: python bench/recheck.py CHECKOUTS KEYS [--half tuned|other] [--commits N]

CHECKOUTS holds each repository as OWNER+NAME, with its history. They are only read.
"""

import argparse
import json
import random
import sys
import tempfile
from collections import Counter
from contextlib import closing
from itertools import islice
from pathlib import Path

from corrections import answers, replays
from instructions import read_key
from timing import git

from trueup.auditors.instructions.discovery import discover
from trueup.auditors.recheck.command import report_beside
from trueup.cli.main import main as trueup
from trueup.engine.policy import Request
from trueup.engine.run import run
from trueup.model import Report
from trueup.repo.git import close_all
from trueup.repo.repository import Repository

RECENT_COMMITS = 1500


def halves(keys):
    """The rows, by half. Every second repository, in alphabetical order, was tuned on."""
    rows = [row for row in read_key(keys / "corrections.jsonl") if row["shape"] == "same"]
    tuned = sorted({row["repo"] for row in rows}, key=str.lower)[::2]
    return {
        "tuned": [row for row in rows if row["repo"] in tuned],
        "other": [row for row in rows if row["repo"] not in tuned],
    }


def report_of(folder, *args):
    """The command's JSON. It runs in this process, which spares hundreds of starts."""
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "report.json")
        status = trueup(["-C", str(folder), *args, "--format", "json", "--output", str(output)])
        close_all()
        if status not in (0, 1):
            sys.exit(f"`trueup {args[0]}` ended with status {status}")
        return json.loads(output.read_text(encoding="utf-8"))


def holds(statement, row):
    lines = range(statement["line"], statement["end_line"] + 1)
    return statement["path"] == row["file"] and row["line"] in lines


def score_rows(checkouts, rows):
    found = Counter()
    for folder, flags, group in replays(checkouts, rows):
        findings = report_of(folder, "check", *flags)["findings"]
        listed = report_of(folder, "recheck", *flags)["statements"]
        best = report_of(folder, "recheck", *flags, "--top", "20")["statements"]
        for row in group:
            by_rule = any(answers(finding, row) for finding in findings)
            in_list, in_best = (any(holds(s, row) for s in each) for each in (listed, best))
            found.update(rule=by_rule, list=by_rule or in_list, best=by_rule or in_best)
            if not (by_rule or in_list):
                place = f"{row['repo']} {row['commit'][:7]} {row['file']}:{row['line']}"
                print(f"{'top 20' if in_best else 'missed'}: {place} {row['token']}", flush=True)
    return found


def ordinary_changes(folder):
    """Recent commits that had instruction files, in a random order. Merges are left out."""
    log = "log", "--no-merges", "--min-parents=1", f"-{RECENT_COMMITS}", "--format=%P %H"
    commits = git(folder, *log).splitlines()
    # Not the seed of the commits that were tuned on.
    random.Random(0).shuffle(commits)
    for line in commits:
        with closing(Repository.open(folder)) as repo:
            target = repo.between(*line.split())
            if discover(target.tree).documents:
                yield target


def gets_a_list(target):
    def listed(audit):
        return bool(report_beside(audit, target, Request()).data["statements"])

    # Findings only ever shorten the list, so most commits need no audit.
    return listed(Report()) and listed(run(target, Request()))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("keys", type=Path)
    parser.add_argument("--half", choices=("tuned", "other"))
    parser.add_argument("--commits", type=int, default=25, help="ordinary ones a repository")
    args = parser.parse_args()
    is_met = True
    for half, rows in halves(args.keys).items():
        if args.half not in (None, half):
            continue
        found = score_rows(args.checkouts, rows)
        print(
            f"{half} half, {len(rows)} corrections: {found['rule']} by a rule, {found['list']} "
            f"with the default list, {found['best']} with the top 20",
            flush=True,
        )
        folders = sorted({args.checkouts / row["repo"].replace("/", "+") for row in rows})
        changes = (c for each in folders for c in islice(ordinary_changes(each), args.commits))
        lists = list(map(gets_a_list, changes))
        print(f"{half} half, {len(lists)} ordinary commits: {sum(lists)} get a list", flush=True)
        is_met &= found["list"] >= 0.7 * len(rows) and found["best"] >= 0.85 * len(rows)
        is_met &= sum(lists) <= 0.15 * len(lists)
    return int(not is_met)


if __name__ == "__main__":
    sys.exit(main())
