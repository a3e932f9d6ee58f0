"""Score the instructions auditor on what maintainers corrected, and on labelled claims.

usage: python bench/corrections.py CHECKOUTS KEYS [--key NAME] [--kind TEXT] [--repo TEXT]

CHECKOUTS holds each repository as OWNER+NAME, with its history. They are only read.
"""

import argparse
import sys
import tempfile
from collections import Counter
from itertools import groupby
from pathlib import Path

from instructions import audit, read_key
from timing import git

MARKDOWN = ("*.md", "*.mdc", "*.mdx")


def state_of(row):
    """A repository, the commit to stand on, and the commit to stage on top of it, if any."""
    staged = row["commit"] if row.get("shape") == "same" else ""
    return row["repo"], row.get("parent") or row["commit"], staged


def replays(checkouts, rows):
    """Yield a clone, the flags that audit it, and its rows, for each state that `rows` need.

    A correction that came with its change is staged, with its Markdown as it was before.
    """
    for repo, own in groupby(sorted(rows, key=state_of), key=lambda row: row["repo"]):
        with tempfile.TemporaryDirectory() as folder:
            source = checkouts / repo.replace("/", "+")
            git(source, "clone", "--quiet", "--shared", "--no-checkout", ".", folder)
            for (_, head, staged), group in groupby(own, key=state_of):
                group = list(group)
                git(folder, "update-ref", "--no-deref", "HEAD", head)
                if staged:
                    _stage(folder, staged, {row["file"] for row in group})
                else:
                    _check_out(folder)
                yield folder, ["--staged"] if staged else [], group


def _stage(folder, commit, files):
    git(folder, "read-tree", commit)
    edited = ("diff", "--cached", "--name-only", "-z", "--no-renames", "--diff-filter=M")
    restored = files | set(git(folder, *edited, "--", *MARKDOWN).split("\0")[:-1])
    git(folder, "reset", "--quiet", "--no-refresh", "HEAD", "--", *restored)


def _check_out(folder):
    git(folder, "read-tree", "HEAD")
    git(folder, "clean", "-dfxq")
    # A copy may lack a few large files.
    git(folder, "checkout-index", "--all", "--force", "--index", check=False)


def answers(finding, row):
    """Whether a finding is on a row's line, and about its token."""
    if (finding["path"], finding["line"]) != (row["file"], row["line"]):
        return False
    subject, token = (text.strip('`"+./').lower() for text in (finding["subject"], row["token"]))
    # A setting's subject is `retry = 2`, where the text may have `retry: 2`.
    subject = subject.replace(" = ", ": ") if ": " in token else subject
    return subject in token or token in subject or token in finding["message"].lower()


def score(checkouts, rows, unlabelled):
    """Yield each row with the findings that answer it."""
    for folder, flags, group in replays(checkouts, rows):
        findings = audit(folder, *flags)
        for row in group:
            yield row, [finding for finding in findings if answers(finding, row)]
        for finding in findings:
            if unlabelled and not any(answers(finding, row) for row in group):
                place = f"{group[0]['repo']} {finding['path']}:{finding['line']}"
                print(f"unlabelled: {place} {finding['rule']} {finding['message']}", flush=True)


def where(row):
    return f"{row['kind']}: {row['repo']} {row['file']}:{row['line']} {row['token']}"


def report_corrections(scored):
    total, found, failing = Counter(), Counter(), Counter()
    for row, findings in scored:
        total[row["kind"]] += 1
        found[row["kind"]] += bool(findings)
        failing[row["kind"]] += any(finding["fails"] for finding in findings)
        if not findings:
            print(f"missed {where(row)} ({row['shape']}, {row['commit'][:7]})", flush=True)
    for kind, count in total.most_common():
        print(f"{kind}: {found[kind]} of {count}, {failing[kind]} failing")
    print(f"provable corrections: {found.total()} of {total.total()}, {failing.total()} failing")
    return found.total() >= 0.75 * total.total()


def report_claims(scored):
    total, found, failing = Counter(), Counter(), Counter()
    for row, findings in scored:
        is_real = row["verdict"] == "defect"
        total[is_real] += 1
        found[is_real] += bool(findings)
        failing[is_real] += any(finding["fails"] for finding in findings)
        if is_real != bool(findings):
            print(f"{'missed' if is_real else 'false alarm'} {where(row)}", flush=True)
    print(f"real claims: {found[True]} of {total[True]} reported")
    print(f"false alarms: {found[False]} of {total[False]} reported, {failing[False]} failing")
    return found[False] <= 5 and not failing[False]


REPORTS = {"corrections": report_corrections, "claims": report_claims}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("keys", type=Path)
    parser.add_argument("--key", choices=REPORTS, help="run one of the two keys")
    parser.add_argument("--kind", action="append", help="only rows whose kind holds this")
    parser.add_argument("--repo", action="append", help="only repositories whose name holds this")
    parser.add_argument("--unlabelled", action="store_true", help="list the other findings")
    args = parser.parse_args()

    def is_chosen(row):
        wanted = {"kind": args.kind or [""], "repo": args.repo or [""]}
        fits = all(any(text in row[field] for text in wanted[field]) for field in wanted)
        return fits and row.get("provable", True)

    passed = []
    for key in [args.key] if args.key else REPORTS:
        rows = list(filter(is_chosen, read_key(args.keys / f"{key}.jsonl")))
        passed.append(REPORTS[key](score(args.checkouts, rows, args.unlabelled)))
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
