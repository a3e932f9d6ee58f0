"""Accuracy of `trueup specs` on public repositories, beside the checker of jszmajda/lid.

Usage: python bench/specs.py CHECKOUTS KEYS [--draw]
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

PEER = "jszmajda+lid/plugins/arrow-maintenance/skills/arrow-maintenance/references"
LABELS = Path(__file__).with_name("specs_regions.jsonl")
SAMPLE_SIZE, SEED = 50, 7
WANTED_SHARE, WANTED_REGIONS = 0.995, 48


def audit(folder):
    command = [sys.executable, "-m", "trueup", "specs", "-C", str(folder), "--format", "json"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode > 1:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def id_sets(report):
    def subjects(rule):
        return {each["subject"] for each in report["findings"] if each["rule"] == f"specs/{rule}"}

    dangling = subjects("dangling-citation")
    return {
        "defined": {each["id"] for each in report["requirements"]},
        "cited": {each["id"] for each in report["requirements"] if each["citations"]} | dangling,
        "dangling": dangling,
        "implemented_uncited": subjects("uncited"),
    }


def peer_counts(script, folder):
    """The peer prints how many IDs it found, but not all of their names."""
    output = subprocess.run(["node", script], cwd=folder, capture_output=True, text=True).stdout
    labels = {
        "defined": r"Spec definitions: (\d+)",
        "cited": r"annotations in code: (\d+)",
        "dangling": r"Reverse orphans \((\d+)\)",
    }
    if "Spec definitions" not in output:
        sys.exit(f"The peer failed in {folder}")
    return {kind: int((re.findall(text, output) or [0])[0]) for kind, text in labels.items()}


def score_ids(keys, reports, checkouts):
    script = checkouts.resolve() / PEER / "coherence-check.mjs"
    has_peer = script.exists() and shutil.which("node")
    totals = Counter()
    for repo, key in keys.items():
        for kind, found in id_sets(reports[repo]).items():
            expected = set(key[kind])
            totals[kind, "key"] += len(expected)
            totals[kind, "right"] += len(found & expected)
            totals[kind, "extra"] += len(found - expected)
            if wrong := sorted(found ^ expected):
                print(f"{repo}, {kind}: {' '.join(wrong)}")
        counts = peer_counts(script, checkouts / repo.replace("/", "+")) if has_peer else {}
        totals.update({(kind, "peer"): count for kind, count in counts.items()})
    print(f"{'IDs':20}{'key':>6}{'found':>7}{'extra':>7}{'peer reports':>14}")
    for kind in ("defined", "cited", "dangling", "implemented_uncited"):
        key, right, extra = (totals[kind, column] for column in ("key", "right", "extra"))
        print(f"{kind:20}{key:6}{right:7}{extra:7}{totals.get((kind, 'peer'), '-'):>14}")
    if not has_peer:
        print("The peer was not run: it needs node, and a checkout of jszmajda/lid.")
    shares = (
        totals[kind, "right"] / (totals[kind, "key"] + totals[kind, "extra"])
        for kind in ("defined", "cited")
    )
    return min(shares) >= WANTED_SHARE and not totals["dangling", "extra"]


def regions_of(reports):
    """The first and last line that each line of citations covers."""
    return {
        (repo, each["path"], each["line"]): [each["region"]["line"], each["region"]["end_line"]]
        for repo, report in reports.items()
        for requirement in report["requirements"]
        for each in requirement["citations"]
    }


def draw(regions):
    """Print a sample to be labelled: `meant` has to be checked, and corrected, for each line."""
    for place in sorted(random.Random(SEED).sample(sorted(regions), SAMPLE_SIZE)):
        label = dict(zip(("repo", "path", "line"), place, strict=True))
        print(json.dumps(label | {"meant": regions[place]}))


def score_regions(regions):
    labels = [json.loads(line) for line in LABELS.read_text().splitlines()]
    right = 0
    for label in labels:
        place = label["repo"], label["path"], label["line"]
        if regions.get(place) == label["meant"]:
            right += 1
        else:
            print(f"{':'.join(map(str, place))} covers {regions.get(place)}, not {label['meant']}")
    print(f"Regions as their authors meant them: {right} of {len(labels)} (model-labelled)")
    return right >= WANTED_REGIONS


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("keys", type=Path)
    parser.add_argument("--draw", action="store_true", help="print a sample of regions to label")
    args = parser.parse_args()
    keys = json.loads((args.keys / "specs.json").read_text())
    reports = {repo: audit(args.checkouts / repo.replace("/", "+")) for repo in keys}
    if args.draw:
        return draw(regions_of(reports))
    passed = [score_ids(keys, reports, args.checkouts), score_regions(regions_of(reports))]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
