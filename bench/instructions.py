"""Score the instructions auditor against an answer key.

usage: python bench/instructions.py CHECKOUTS KEYS [--unlabelled]

CHECKOUTS holds each repository as OWNER+NAME, at the key's commit and with its history.
"""

import argparse
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path


def audit(folder, *flags):
    command = [sys.executable, "-m", "trueup", "check", "-C", folder, "--only", "instructions"]
    done = subprocess.run([*command, "--format", "json", *flags], capture_output=True, text=True)
    if done.returncode not in (0, 1):
        sys.exit(f"{folder}: {done.stderr.strip()}")
    return json.loads(done.stdout)["findings"]


def read_key(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def answers(finding, row):
    """Whether a finding is about the thing that a row of the key labels."""
    if finding["path"] != row["file"]:
        return False
    if row["kind"] in ("size-limit", "copy-drift"):
        return finding["rule"] == f"instructions/{row['kind']}"
    subject, token = (text.strip("./") for text in (finding["subject"], row["token"]))
    same = subject == token or token.endswith(f"/{subject}") or subject.endswith(f"/{token}")
    return same and finding["line"] == row["line"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("keys", type=Path)
    parser.add_argument("--unlabelled", action="store_true", help="list the other findings")
    args = parser.parse_args()
    by_repo = defaultdict(list)
    for row in read_key(args.keys / "instructions.jsonl"):
        by_repo[row["repo"]].append(row)
    defects, alarms, everything = [], [], []
    for repo, rows in by_repo.items():
        findings = audit(args.checkouts / repo.replace("/", "+"))
        everything += findings
        for row in rows:
            matched = [finding for finding in findings if answers(finding, row)]
            fails = any(finding["fails"] for finding in matched)
            where = f"{repo} {row['file']}:{row['line']} {row['token']}"
            if row["verdict"] != "defect":
                alarms.append((bool(matched), fails))
                if matched:
                    print(f"false alarm ({'fails' if fails else 'minor'}): {where}")
            elif row["confidence"] == "high":
                defects.append((bool(matched), fails))
                if not matched:
                    print(f"missed: {where}")
        for finding in findings if args.unlabelled else ():
            if not any(answers(finding, row) for row in rows):
                place = f"{repo} {finding['path']}:{finding['line']}"
                print(f"unlabelled ({finding['severity']}): {place} {finding['message']}")
    found, found_failing = map(sum, zip(*defects, strict=True))
    raised, raised_failing = map(sum, zip(*alarms, strict=True))
    print(f"high-confidence defects: {found} of {len(defects)} found, {found_failing} failing")
    print(f"tempting false alarms: {raised} of {len(alarms)} reported, {raised_failing} failing")
    print(f"all findings: {len(everything)}, {sum(f['fails'] for f in everything)} failing")
    return int(found < 0.75 * len(defects) or raised_failing > 3)


if __name__ == "__main__":
    sys.exit(main())
