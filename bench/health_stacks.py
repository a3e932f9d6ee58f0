"""Score the stack and the kind against health_stacks.jsonl, which is model-labelled.

usage: python bench/health_stacks.py CHECKOUTS

CHECKOUTS holds each repository as OWNER+NAME, at the commit in its row. Any value of a row's list
is right. The deductions and the secrets have no labels, so they are listed to be read.
"""

import json
import subprocess
import sys
from pathlib import Path


def audit(folder):
    command = [sys.executable, "-m", "trueup", "health", "--offline", "--format", "json"]
    done = subprocess.run([*command, "-C", folder], capture_output=True, text=True)
    if done.returncode not in (0, 1):
        sys.exit(f"{folder}: {done.stderr.strip()}")
    return json.loads(done.stdout)


def main(checkouts):
    results = {}
    for line in Path(__file__).with_suffix(".jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        report = audit(Path(checkouts, row["repo"].replace("/", "+")))
        print(f"{row['repo']}: {report['summary']}")
        for field, answer in (report["tech_stack_detected"] | {"kind": report["kind"]}).items():
            results.setdefault(row["set"], []).append(answer in row[field])
            if answer not in row[field]:
                print(f"  wrong {field}: {answer}, not {row[field]}")
        for each in report["findings"]:
            if each["rule"].endswith(("secret", "signing-key")):
                print(f"  {each['rule']} at {each['path']}:{each['line']}")
    for number, answers in results.items():
        print(f"set {number}: {sum(answers)} of {len(answers)} values")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
