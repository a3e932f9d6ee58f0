"""Time and memory of the protocol audit on generated fleets. Usage: python bench/protocol.py

It needs no checkouts and no answer key, and ignores any arguments. It exits 1 if a target is
missed, if the findings are not the planted ones, or if merged shards differ from the whole report.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from trueup.report import FORMATS

EXAMPLES = Path(__file__).parent.parent / "examples"
FILE = ".github/copilot-instructions.md"
SIZES = (100, 1000)
LIMIT_SECONDS, LIMIT_MEGABYTES, LIMIT_RATIO = 5, 200, 12
SHARDS, RUNS = 4, 3
# Brings each file to about 12 KB, the size of a well-used one.
NOTES = "".join(
    f"\n## Area {area}\n\n"
    + "".join(
        f"- Part {part} has its own tests. Run them before you change it.\n" for part in range(8)
    )
    for area in range(20)
)
# What is planted, by the file's type: the invariant, and the edit that breaks it.
FAULTS = {
    "primary": [("P7", "lossy compressions", "short"), ("P10", "rule 3", "rule 18")],
    "inherit": [("X2", "## Protocol History", "## History"), ("C4", "5 files", "4 files")],
}


def git(folder, *args):
    identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com"]
    subprocess.run(["git", *identity, *args], cwd=folder, check=True, capture_output=True)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def core_fleet(folder, size, every):
    """Half primary and half inherit. Each `every`th repository has two faults."""
    host = shutil.copytree(EXAMPLES / "protocol/Acme.Core", folder / "Acme.Core")
    rows, planted = ["| Acme.Core | . | primary (host) | (none) |"], set()
    for number in range(1, size):
        name = f"Repo{number:04}"
        kind, model = ("primary", "Acme.Web") if number % 4 < 2 else ("inherit", "Acme.Docs")
        text = (EXAMPLES / "protocol" / model / FILE).read_text(encoding="utf-8")
        for invariant, old, new in FAULTS[kind] if number % every == 0 else ():
            text = text.replace(old, new)
            planted.add((name, f"protocol/{invariant}"))
        write(folder / name / FILE, text.replace(model, name) + NOTES)
        rows.append(f"| {name} | ../{name} | {kind} | Acme.Core |")
    table = "\n".join(["| Name | Path | Type | Expected own-dep-repos |", "|-|-|-|-|", *rows])
    write(
        host / ".github/skills/protocol-audit/references/REPOS.md", f"# Repositories\n\n{table}\n"
    )
    return host, planted


def agents_fleet(folder, size):
    """Every repository is one commit behind the host in a shared block."""
    host = shutil.copytree(EXAMPLES / "agents-fleet/handbook", folder / "handbook")
    names = [f"repo{number:04}" for number in range(1, size)]
    text = (EXAMPLES / "agents-fleet/site/AGENTS.md").read_text(encoding="utf-8")
    for name in names:
        write(folder / name / "AGENTS.md", text + NOTES)
    entries = "".join(f'{name} = "../{name}"\n' for name in names)
    write(
        host / "REPOS.toml",
        f'host = "handbook"\npacks = "pack.toml"\n[repos]\nhandbook = "."\n{entries}',
    )
    git(host, "init", "-q")
    git(host, "add", "-A")
    git(host, "commit", "-qm", "Start")
    write(host / "AGENTS.md", (host / "AGENTS.md").read_text().replace("print", "log"))
    git(host, "commit", "-qam", "Change a shared block")
    return host, {(name, "protocol/behind") for name in names}


FLEETS = {
    "core pack, one in ten failing": lambda folder, size: core_fleet(folder, size, 10),
    "core pack, all failing": lambda folder, size: core_fleet(folder, size, 1),
    "own pack, all behind": agents_fleet,
}


def trueup(folder, *args):
    """The output, the wall and CPU seconds, and the peak memory in MB."""
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, "-m", "trueup", *args], cwd=folder, stdout=output
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 1):
            sys.exit(f"trueup {' '.join(args)} exited {process.returncode}")
        output.seek(0)
        megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        return output.read(), seconds, usage.ru_utime + usage.ru_stime, megabytes


def differing_formats(host, folder):
    files = [str(folder / f"{index}.json") for index in range(1, SHARDS + 1)]
    for index, file in enumerate(files, 1):
        trueup(
            host, "protocol", "--shard", f"{index}/{SHARDS}", "--format", "json", "--output", file
        )
    return [
        name
        for name in FORMATS
        if trueup(host, "merge", *files, "--format", name)[0]
        != trueup(host, "protocol", "--format", name)[0]
    ]


def measure(title, generate, scratch):
    """Print one fleet's rows, and yield what is wrong with them."""
    walls = []
    for size in SIZES:
        folder = Path(tempfile.mkdtemp(dir=scratch))
        host, planted = generate(folder, size)
        runs = [trueup(host, "protocol", "--format", "json") for _ in range(RUNS)]
        wall, cpu = (min(run[column] for run in runs) for column in (1, 2))
        megabytes, findings = max(run[3] for run in runs), json.loads(runs[0][0])["findings"]
        walls.append(wall)
        figures = f"{wall:.2f} s | {cpu:.2f} s | {megabytes:.0f} MB"
        print(f"| {title} | {size:,} | {len(findings):,} | {figures} |")
        if {(each["repo"], each["rule"]) for each in findings if each["patch"]} != planted:
            yield f"{title}: the findings are not the planted ones"
        if wall > LIMIT_SECONDS or megabytes > LIMIT_MEGABYTES:
            yield f"{title}: past {LIMIT_SECONDS} s or {LIMIT_MEGABYTES} MB at {size:,}"
    if walls[1] > LIMIT_RATIO * walls[0]:
        yield f"{title}: ten times the repositories took {walls[1] / walls[0]:.1f} times as long"
    if differing := differing_formats(host, folder):
        yield f"{title}: merged shards differ from the whole report in {', '.join(differing)}"


def main():
    print("| Fleet | Repositories | Findings | Wall | CPU | Memory |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TRUEUP_CACHE_DIR"] = os.path.join(scratch, "cache")
        faults = [fault for each in FLEETS.items() for fault in measure(*each, scratch)]
    print("\n".join(faults) or f"All targets are met, and {SHARDS} shards merge byte for byte.")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
