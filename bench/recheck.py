"""Score `trueup recheck` on the corrections that came with their change, and on ordinary commits.

usage: python bench/recheck.py CHECKOUTS KEYS [--half tuned|other] [--part NAME] [--commits N]

CHECKOUTS holds each repository as OWNER+NAME, with its history. They are only read.
"""

import argparse
import json
import random
import sys
from collections import Counter
from contextlib import closing
from itertools import islice
from pathlib import Path

from corrections import answers, replays
from instructions import read_key
from timing import git

from trueup.auditors.instructions.discovery import discover
from trueup.auditors.recheck.command import choose
from trueup.auditors.recheck.ranking import shortlist
from trueup.engine.policy import Request
from trueup.engine.run import run
from trueup.repo.repository import Repository
from trueup.report import render

RECENT_COMMITS = 1500


def halves(keys):
    """The rows, by half. Every second repository, in alphabetical order, was tuned on."""
    rows = [row for row in read_key(keys / "corrections.jsonl") if row["shape"] == "same"]
    tuned = sorted({row["repo"] for row in rows}, key=str.lower)[::2]
    return {
        "tuned": [row for row in rows if row["repo"] in tuned],
        "other": [row for row in rows if row["repo"] not in tuned],
    }


def covers(candidate, row):
    span = candidate.statement.span
    return span.path == row["file"] and span.line <= row["line"] <= span.end_line


def score_rows(checkouts, rows):
    found = Counter()
    for folder, _, group in replays(checkouts, rows):
        with closing(Repository.open(folder)) as repo:
            audit = run(target := repo.staged(), Request())
            best = choose(target, 20, audit.findings)
        listed, findings = shortlist(best), json.loads(render(audit, "json"))["findings"]
        for row in group:
            by_rule = any(answers(finding, row) for finding in findings)
            in_list, in_best = (any(covers(c, row) for c in each) for each in (listed, best))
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
    # Findings only ever shorten the list, so most commits need no audit.
    return bool(choose(target, None, []) and choose(target, None))


def report_corrections(checkouts, half, rows):
    found = score_rows(checkouts, rows)
    print(
        f"{half} half, {len(rows)} corrections: {found['rule']} by a rule, {found['list']} "
        f"with the default list, {found['best']} with the top 20",
        flush=True,
    )
    return found["list"] >= 0.7 * len(rows) and found["best"] >= 0.85 * len(rows)


def report_commits(checkouts, half, rows, count):
    lists = []
    for repo in sorted({row["repo"] for row in rows}):
        changes = ordinary_changes(checkouts / repo.replace("/", "+"))
        lists += (own := list(map(gets_a_list, islice(changes, count))))
        print(f"{repo}: {sum(own)} of {len(own)}", flush=True)
    print(f"{half} half, {len(lists)} ordinary commits: {sum(lists)} get a list", flush=True)
    return sum(lists) <= 0.15 * len(lists)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("keys", type=Path)
    parser.add_argument("--half", choices=("tuned", "other"))
    parser.add_argument("--commits", type=int, default=15, help="ordinary ones a repository")
    parser.add_argument("--part", choices=("corrections", "commits"))
    args = parser.parse_args()
    passed = []
    for half, rows in halves(args.keys).items():
        if args.half in (None, half) and args.part != "commits":
            passed.append(report_corrections(args.checkouts, half, rows))
        if args.half in (None, half) and args.part != "corrections":
            passed.append(report_commits(args.checkouts, half, rows, args.commits))
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
