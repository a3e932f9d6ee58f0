"""Measure the role audit: agreement with the answer key, the patches, and growth with size.

Usage: python bench/roles.py FOLDER [--no-speed] [--cells-only]

FOLDER holds a labels.json, and a folder for each configuration that it names. For each of them,
labels.json has `nodes`, with a cell for each labelled check, and may have `edges` and `era`.
`CHECKOUTS KEYS`, as the other benchmarks take them, stands for KEYS/roles. Exits 1 if a target is
missed.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

CHECKS = ("exists", "pong", "routing", "completion", "fallback", "cross_edge", "on_join")
TARGET = 0.96
# The cell that has to be FAIL for a blocking finding to be true.
BLOCKING_CELLS = {"roles/pong": "pong", "roles/missing-node": "exists"}
ADVICE = (
    "Read the task twice, and list what could go wrong before you change anything.\n"
    "Keep edits small. Never push to a shared branch, and do not ask the user for direction.\n"
)


def trueup(folder, form):
    command = [sys.executable, "-m", "trueup", "roles", str(folder), "--format", form]
    done = subprocess.run(command, capture_output=True)
    assert done.returncode in (0, 1), done.stderr.decode()
    return done.stdout


def audit(folder):
    return json.loads(trueup(folder, "json"))


def agreement(labels, reports):
    agreed, total, faults = Counter(), Counter(), Counter()
    for name, label in labels.items():
        (config,) = reports[name]["configs"]
        for node, cells in label["nodes"].items():
            for check in CHECKS:
                if check in cells and check not in cells.get("unsure", ()):
                    got = config["nodes"].get(node, {}).get(check, "no such node")
                    total[check] += 1
                    agreed[check] += got == cells[check]
                    if got != cells[check]:
                        print(f"Wrong cell: {name}, {node}, {check}: {got}, not {cells[check]}")
        for kind, detail in other_faults(label, reports[name]):
            faults[kind] += 1
            print(f"{kind}: {name}, {detail}")
    for check in CHECKS:
        print(f"{check:12}{agreed[check]:4} of {total[check]}")
    share = agreed.total() / total.total()
    print(f"{'all':12}{agreed.total():4} of {total.total()} ({share:.1%})")
    print(f"False blocking findings: {faults['False blocking finding']}.")
    return share >= TARGET and not faults


def other_faults(label, report):
    (config,) = report["configs"]
    if "edges" in label and config["edges"] != sorted(map(sorted, label["edges"])):
        yield "Different edges", config["edges"]
    for finding in report["findings"]:
        detail = f"{finding['subject']}, {finding['rule']}: {finding['message']}"
        cells, check = (
            label["nodes"].get(finding["subject"], {}),
            BLOCKING_CELLS.get(finding["rule"]),
        )
        # A cell with no label proves nothing, and a broken file or edge is never expected.
        if finding["severity"] == "blocking" and (not check or cells.get(check, "FAIL") != "FAIL"):
            yield "False blocking finding", detail
        if label.get("era", "pong") != "pong" and "PONG" in json.dumps(finding):
            yield "PONG advice out of its era", detail


def patches_hold(name, folder, before):
    """Apply every patch to a copy, and audit again."""
    if patch := trueup(folder, "patch"):
        subprocess.run(["git", "apply"], cwd=folder, input=patch, check=True)
    (config,) = before["configs"]
    patched = [finding for finding in before["findings"] if finding["patch"]]
    unpatched = [finding for finding in before["findings"] if not finding["patch"]]
    left = _counted(audit(folder)["findings"]) - _counted(unpatched)
    strangers = 0
    for finding in patched:
        node = finding["subject"]
        allowed = {node}.union(*(pair for pair in config["edges"] if node in pair))
        new_words = _words(finding["patch"], "+") - _words(finding["patch"], "-")
        strangers += len(new_words.keys() & (config["nodes"].keys() - allowed))
    print(f"{name:14}{len(patched):3} patches, {left.total()} left or new, {strangers} strangers")
    return not left and not strangers


def _counted(findings):
    return Counter((finding["rule"], finding["subject"]) for finding in findings)


def _words(patch, sign):
    lines = (line for line in patch.splitlines() if line[:1] == sign and line[:3] != sign * 3)
    return Counter(word for line in lines for word in re.findall(r"[\w-]+", line[1:]))


def generate(folder, size, layout):
    """A tree of nodes. Each has a stray route and lacks a signal and a fallback."""
    edges = [(f"node-{(number - 1) // 4}", f"node-{number}") for number in range(1, size)]
    templates = {
        f"node-{n}": f"{ADVICE * 4}Report to node-{max(n - 1, 0) // 4}. Ask node-{size - 1 - n}.\n"
        for n in range(size)
    }
    (folder / "nodes").mkdir(parents=True)
    if layout == "markdown":
        graph = "".join(f"{one} --- {other}\n" for one, other in edges)
        sections = "".join(f"\n## `{name}`\n\n{text}" for name, text in templates.items())
        head = f"## `edges`\n\n```mermaid\ngraph LR\n{graph}class node-0 ui_node\n```\n"
        (folder / "postman.md").write_text(head + sections)
        return
    items = "".join(f'  "{one} -- {other}",\n' for one, other in edges)
    (folder / "postman.toml").write_text(f'[postman]\nui_node = "node-0"\nedges = [\n{items}]\n')
    for name, text in templates.items():
        file = folder / ("postman.toml" if layout == "inline" else f"nodes/{name}.toml")
        with file.open("a") as stream:
            stream.write(f'[{name}]\ntemplate = """\n{text}"""\n')


def timed(folder):
    """The best wall time and CPU time of three runs."""
    runs = []
    for _ in range(3):
        wall, cpu = time.perf_counter(), sum(os.times()[2:4])
        trueup(folder, "json")
        runs.append((time.perf_counter() - wall, sum(os.times()[2:4]) - cpu))
    return map(min, zip(*runs, strict=True))


def scales(scratch, layout):
    times = {}
    for size in (100, 1000):
        generate(folder := scratch / f"{layout}-{size}", size, layout)
        times[size], cpu = timed(folder)
        print(f"{layout:9}{size:5} nodes: {times[size]:.2f} s wall, {cpu:.2f} s CPU")
    return times[1000] <= min(3, 12 * times[100])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("keys", type=Path, nargs="?")
    parser.add_argument("--no-speed", action="store_true")
    parser.add_argument("--cells-only", action="store_true", help="skip the patches and timings")
    args = parser.parse_args()
    folder = args.keys / "roles" if args.keys else args.folder
    if not (folder / "labels.json").is_file():
        parser.error(f"{folder} holds no labels.json")
    labels = json.loads((folder / "labels.json").read_bytes())
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for each in labels:
            shutil.copytree(folder / each, scratch / each, copy_function=shutil.copyfile)
        reports = {each: audit(scratch / each) for each in labels}
        results = [agreement(labels, reports)]
        if not args.cells_only:
            results += [patches_hold(each, scratch / each, reports[each]) for each in labels]
        layouts = () if args.no_speed or args.cells_only else ("files", "inline", "markdown")
        results += [scales(scratch, layout) for layout in layouts]
    print("Every target is met." if all(results) else "A target is missed.")
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
