"""Accuracy of `trueup specs` on public projects that use Kiro, spec-kit and OpenSpec.

Usage: python bench/spec_formats.py CHECKOUTS KEYS
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

from specs import audit

WANTED_SHARE = 0.99
DANGLING = ("specs/dangling-citation", "specs/unmatched-delta")


def compare(key, report):
    """Yield what the key has and what trueup found, for each kind of entry."""
    read = [(each["path"], each["line"], each["id"]) for each in report["requirements"]]
    yield "requirements", set(map(tuple, key["requirements"])), set(read)
    dangling = [each for each in report["findings"] if each["rule"] in DANGLING]
    found = {(each["path"], each["line"], each["subject"]) for each in dangling}
    yield "dangling", set(map(tuple, key["dangling"])), found


def false_failures(key, report):
    """A failing finding is right if the key has its reference, or has its ID twice in one file."""
    dangling = set(map(tuple, key["dangling"]))
    definitions = Counter((path, name) for path, _, name in key["requirements"])
    for each in report["findings"]:
        path, name = each["path"], each["subject"]
        is_duplicate = each["rule"] == "specs/duplicate-id" and definitions[path, name] > 1
        if each["fails"] and not is_duplicate and (path, each["line"], name) not in dangling:
            yield f"{path}:{each['line']} {each['message']}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("keys", type=Path)
    args = parser.parse_args()
    totals, wrong = {}, []
    for key in map(json.loads, (args.keys / "spec-formats.jsonl").read_text().splitlines()):
        report = audit(args.checkouts / key["repo"].replace("/", "+"))
        for kind, expected, found in compare(key, report):
            counts = Counter(key=len(expected), found=len(found & expected))
            counts["extra"] = len(found - expected)
            totals.setdefault((kind, key["format"]), Counter()).update(counts)
            for entry in sorted(found ^ expected):
                print(key["repo"], kind, "extra" if entry in found else "missed", *entry)
        wrong += false_failures(key, report)
    print(f"{'':24}{'key':>6}{'found':>7}{'extra':>7}")
    for (kind, name), counts in sorted(totals.items(), reverse=True):
        print(f"{kind:14}{name:10}{counts['key']:6}{counts['found']:7}{counts['extra']:7}")
    print(f"False failing findings: {len(wrong)}", *wrong, sep="\n")
    wanted = {"requirements": WANTED_SHARE, "dangling": 1}
    is_enough = all(x["found"] >= wanted[kind] * x["key"] for (kind, _), x in totals.items())
    return 0 if is_enough and not wrong else 1


if __name__ == "__main__":
    sys.exit(main())
