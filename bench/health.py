"""Score the health audit against an answer key, beside agentready.

usage: python bench/health.py CHECKOUTS KEYS [--agentready PROGRAM] [--unlabelled]

CHECKOUTS holds each repository as OWNER+NAME, at the key's commit. Nothing here uses the network:
advisories come from the `osv` folder of KEYS.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

STACK = ("language", "backend_framework", "frontend_framework", "database", "orm", "test_runner")
UNLABELLED = ("dependencies", "secrets", "error_handling")
NOT_CODE = {"JSON", "YAML", "TOML", "XML", "Markdown", "SQL", "HTML", "CSS"}
# agentready's nearest attribute to each label.
ATTRIBUTES = {
    "has_tests": "test_execution",
    "has_dockerfile": "container_setup",
    "type_safe": "type_annotations",
    "has_api_docs": "openapi_specs",
}


def trueup_command(folder, keys):
    flags = ["--osv-db", keys / "osv", "--format", "json"]
    return [sys.executable, "-m", "trueup", "health", "-C", folder, *flags]


def audit(folder, keys):
    done = subprocess.run(trueup_command(folder, keys), capture_output=True, text=True)
    if done.returncode not in (0, 1):
        sys.exit(f"{folder}: {done.stderr.strip()}")
    return json.loads(done.stdout)


def our_answers(report):
    passes = {name: check["status"] == "pass" for name, check in report["checks"].items()}
    long_files = [each["path"] for each in report["findings"] if each["rule"].endswith("long-file")]
    return report["tech_stack_detected"] | {
        "has_tests": passes["tests"],
        "has_dockerfile": passes["container"],
        "type_safe": passes["type_safety"],
        "has_api_docs": passes["api_docs"],
        "files_over_300_lines": len(long_files),
        "kind": "app" if report["kind"] in ("service", "client") else "library",
    }


def clone(folder, scratch):
    """agentready writes a cache into the repository, and asks GitHub about one with a remote."""
    copy = Path(scratch) / "clone"
    subprocess.run(["git", "clone", "-q", "--shared", "--no-checkout", folder, copy], check=True)
    for step in (["remote", "remove", "origin"], ["read-tree", "HEAD"]):
        subprocess.run(["git", "-C", copy, *step], check=True)
    # Unlike a checkout, this goes on past the large files that a partial clone lacks.
    subprocess.run(["git", "-C", copy, "checkout-index", "-a", "-u"], capture_output=True)
    return copy


def peer_environment(program, scratch):
    return {"HOME": str(scratch), "PATH": os.pathsep.join([str(program.parent), os.defpath])}


def peer_command(program, copy, scratch):
    return [program, "assess", copy, "--output-dir", Path(scratch) / "out"]


def peer_answers(program, folder):
    with tempfile.TemporaryDirectory() as scratch:
        command = peer_command(program, clone(folder, scratch), scratch)
        environment = peer_environment(program, scratch)
        subprocess.run(command, env=environment, input=b"y\n", capture_output=True, check=True)
        report = json.loads((Path(scratch) / "out/assessment-latest.json").read_text())
    passes = {each["attribute"]["id"]: each["status"] == "pass" for each in report["findings"]}
    files = report["repository"]["languages"]
    language = max(files.keys() - NOT_CODE, key=files.get, default=None)
    return {"language": language} | {label: passes[name] for label, name in ATTRIBUTES.items()}


def compare(tool, answers, key):
    tallies = {"stack fields": [], "checks": [], "checks that both answer": []}
    for repo, labels in key.items():
        for field, answer in answers[repo].items():
            if field not in labels["unsure"]:
                label = labels[field]
                is_right = answer in label if isinstance(label, list) else answer == label
                tallies["stack fields" if field in STACK else "checks"].append(is_right)
                tallies["checks that both answer"] += [is_right] * (field in ATTRIBUTES)
                if not is_right:
                    print(f"  {tool} misses {repo} {field}: {answer}, not {label}")
    print(f"{tool}: " + ", ".join(f"{sum(v)} of {len(v)} {name}" for name, v in tallies.items()))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("keys", type=Path)
    parser.add_argument("--agentready", type=Path, metavar="PROGRAM")
    parser.add_argument("--unlabelled", action="store_true", help="list the other verdicts")
    args = parser.parse_args()
    key = json.loads((args.keys / "health.json").read_text(encoding="utf-8"))
    folders = {repo: args.checkouts / repo.replace("/", "+") for repo in key}
    reports = {repo: audit(folder, args.keys) for repo, folder in folders.items()}
    compare("trueup", {repo: our_answers(report) for repo, report in reports.items()}, key)
    if args.agentready:
        answers = {repo: peer_answers(args.agentready, folder) for repo, folder in folders.items()}
        compare("agentready", answers, key)
    for repo, report in reports.items() if args.unlabelled else ():
        for name in UNLABELLED:
            print(f"{repo} {name}: {report['checks'][name]['status']}")
            for each in report["checks"][name]["evidence"]:
                place = f"{each['path']}:{each['line']}: " if each["path"] else ""
                print(f"    {place}{each['message']}")


if __name__ == "__main__":
    main()
