"""Replay commits that moved a path, with their own update of the instructions taken back.

usage: python bench/replays.py CHECKOUTS KEYS
"""

import sys
import tempfile
from itertools import groupby
from pathlib import Path

from instructions import audit, read_key
from timing import git


def replay(source, folder, row):
    git(source, "clone", "--quiet", "--shared", "--no-checkout", ".", folder)
    git(folder, "update-ref", "--no-deref", "HEAD", row["commit"])
    git(folder, "read-tree", "HEAD")
    # A copy may lack a few large files.
    git(folder, "checkout-index", "--all", "--index", check=False)
    git(folder, "checkout", row["parent"], "--", row["file"])
    return audit(folder, "--base", row["parent"])


def main():
    checkouts, keys = map(Path, sys.argv[1:3])
    rows = read_key(keys / "replays.jsonl")
    caught = failing = exact = 0
    for _, group in groupby(rows, key=lambda row: (row["commit"], row["file"])):
        group = list(group)
        with tempfile.TemporaryDirectory() as folder:
            findings = replay(checkouts / group[0]["repo"].replace("/", "+"), folder, group[0])
        for row in group:
            token = row["token"].rstrip("/")
            own = [
                f for f in findings if (f["path"], f["subject"].rstrip("/")) == (row["file"], token)
            ]
            lines = [line for each in own for line in (each["patch"] or "").splitlines()]
            mended = row["fix"] and any(line[:1] == "+" and row["fix"] in line for line in lines)
            caught += bool(own)
            failing += any(each["fails"] for each in own)
            exact += bool(mended)
            if not any(each["fails"] for each in own) or (row["fix"] and not mended):
                print(f"{'weak' if own else 'missed'}: {row['repo']} {row['file']} {row['token']}")
    fixes = sum(bool(row["fix"]) for row in rows)
    print(f"caught: {caught} of {len(rows)}, {failing} failing; exact fixes: {exact} of {fixes}")
    return int(caught < len(rows) or exact < fixes)


if __name__ == "__main__":
    sys.exit(main())
