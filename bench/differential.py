"""Score a model back end on requirements and code whose relation is known.

python bench/differential.py [CHECKOUTS KEYS] [--only ID,...] -- FLAGS OF trueup differential
python bench/differential.py [CHECKOUTS KEYS] --always-match
python bench/differential.py [CHECKOUTS KEYS] --replay FOLDER -- --runs 2

Without the two folders, the pairs from public repositories are left out. With --replay, prompts are
answered through files, by replay_answers.py. Repeat the command until no prompt is waiting.
FOLDER/../differential-cases.json tells the pair of each prompt: keep it from whatever answers, and
give that no two prompts of one pair.
"""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import tomli

PAIRS = tomli.loads(Path(__file__).with_name("differential_pairs.toml").read_text())
DRIFTS = ("A-ONLY-DRIFT", "B-ONLY-DRIFT", "BIDIRECTIONAL-DRIFT")
AGREEMENT = {"code": "run()", "requirement": "The system shall run.", "verdict": "match"}
FALSE_COHERENT = "false BD-COHERENT"
PASS_MARK = 0.5
REPLAY = Path(__file__).resolve().with_name("replay_answers.py")


def write_project(folder, pairs):
    """Each pair has its own spec file, so that no judge sees another pair as a sibling."""
    files = {
        "docs/arrows/index.yaml": "arrows:\n  pairs: {}\n",
        "docs/arrows/pairs.md": "# Pairs\n",
    }
    for name, pair in pairs.items():
        files[f"docs/specs/unit{name[-3:]}-specs.md"] = f"- [x] **{name}**: {pair['requirement']}\n"
        opening = {"php": "<?php\n\n", "go": 'package pairs\n\nimport "errors"\n\n'}
        marker = "#" if pair["extension"] in ("py", "rb") else "//"
        text = f"{opening.get(pair['extension'], '')}{marker} @spec {name}\n{pair['code']}"
        files[f"src/unit{name[-3:]}.{pair['extension']}"] = text
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


def audit(folder, names, flags):
    command = [sys.executable, "-m", "trueup", "differential", "-C", str(folder), *names]
    done = subprocess.run([*command, "--no-write", "--format=json", *flags], stdout=subprocess.PIPE)
    if not done.stdout:
        sys.exit(done.returncode)
    return json.loads(done.stdout)["audits"]


def checkout(args, repository):
    folder = args.checkouts / repository.replace("/", "+")
    wanted = json.loads((args.keys / "specs.json").read_text())[repository]["commit"]
    if (
        subprocess.check_output(["git", "-C", folder, "rev-parse", "HEAD"], text=True).strip()
        != wanted
    ):
        sys.exit(f"{folder} has to be at {wanted}")
    return folder


def audit_pairs(args, names, flags):
    groups, entries = {}, []
    for name in names:
        groups.setdefault(PAIRS[name].get("repository"), []).append(name)
    for repository, members in groups.items():
        if repository is None:
            with tempfile.TemporaryDirectory() as folder:
                write_project(Path(folder), {name: PAIRS[name] for name in members})
                entries += audit(folder, members, flags)
        elif args.keys:
            entries += audit(checkout(args, repository), members, flags)
        else:
            print(f"Left out, for want of a checkout: {', '.join(members)}")
    return entries


def replay(args, flags):
    """One pair at a time, so that each new prompt is known to be that pair's."""
    folder = args.replay.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    index = folder.parent / "differential-cases.json"
    cases = json.loads(index.read_text()) if index.exists() else {}
    command = shlex.join([sys.executable, str(REPLAY), str(folder)])
    flags = [*flags, "--yes", "--fresh", "--backend", "command", "--command", command]
    entries = []
    for name in args.only:
        entries += audit_pairs(args, [name], flags)
        cases = {prompt.stem: name for prompt in folder.glob("*.prompt")} | cases
        index.write_text(json.dumps(cases, indent=1, sort_keys=True) + "\n")
    prompts = folder.glob("*.prompt")
    return entries, sum(not prompt.with_suffix(".answer").exists() for prompt in prompts)


def outcome(entry, has_drifted):
    code = entry["classification"]
    if code == "BD-COHERENT" and has_drifted:
        return FALSE_COHERENT
    if code in DRIFTS:
        return "right" if has_drifted else "false drift"
    if code == "BD-COHERENT" and not entry["suspected_leak"]:
        return "right"
    return "undecided" if code else "no verdict"


def score(outcomes):
    """The share of drifts found, plus the share of coherent pairs confirmed, minus one.

    A back end that is always right gets 1, and one that always says the same gets 0 at best.
    """
    groups = [[o for has_drifted, o in outcomes if has_drifted == side] for side in (True, False)]
    return sum(group.count("right") / len(group) for group in groups if group) - 1


def main(argv):
    own, flags = (
        (argv[: argv.index("--")], argv[argv.index("--") + 1 :]) if "--" in argv else (argv, [])
    )
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", type=Path, nargs="?")
    parser.add_argument("keys", type=Path, nargs="?")
    parser.add_argument("--only", type=lambda text: text.split(","), default=list(PAIRS))
    parser.add_argument("--always-match", action="store_true", help="score a yes-sayer")
    parser.add_argument("--replay", type=Path, metavar="FOLDER", help="answer through files")
    args = parser.parse_args(own)
    if args.always_match:
        flags += ["--yes", "--command", f"echo {shlex.quote(json.dumps(AGREEMENT))}"]
    if args.replay:
        entries, waiting = replay(args, flags)
        if waiting:
            print(f"{waiting} prompts in {args.replay} are waiting for an answer.")
            return 3
    else:
        entries = audit_pairs(args, args.only, flags)
    print("\n| Pair | Label | Verdict | Outcome |\n|---|---|---|---|")
    outcomes = []
    for entry in entries:
        has_drifted = "drift" in PAIRS[entry["id"]]
        outcomes.append((has_drifted, outcome(entry, has_drifted)))
        label, verdict = "drifted" if has_drifted else "coherent", entry["classification"]
        print(f"| {entry['id']} | {label} | {verdict or entry['reason']} | {outcomes[-1][1]} |")
    counts = Counter(name for _, name in outcomes)
    drifted = sum(has_drifted for has_drifted, _ in outcomes)
    is_good = score(outcomes) > PASS_MARK and counts[FALSE_COHERENT] * 10 <= drifted
    print(
        f"\n{len(outcomes)} pairs: " + ", ".join(f"{n} {name}" for name, n in counts.most_common())
    )
    print(f"False BD-COHERENT: {counts[FALSE_COHERENT]} of {drifted} drifted pairs")
    print(f"Score: {score(outcomes):.2f} ({'good' if is_good else 'bad'})")
    return int(not is_good)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
