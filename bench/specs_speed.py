"""Speed of the specs audit on generated repositories.

Usage: python bench/specs_speed.py [--quick] [lid] [kiro] [spec_kit] [openspec]

With --quick, only the two sizes are timed, once each after a warm-up.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SIZES = (1_000, 10_000)
LIMIT_SECONDS, LIMIT_RATIO = 5, 12
PER_PART = 100
ENTRY = "- [x] **{}**: When dial {} is turned, the oven shall set `heat_level` from it.\n"
CODE = '''\
import os


def set_heat(oven, dial):
    """Follow the dial."""
    # {}
    if dial.position < 0:
        raise ValueError(dial)
    oven.heat_level = dial.position
    return os.fspath(oven.log)
'''


def git(folder, *args):
    identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
    subprocess.run(["git", *identity, *args], cwd=folder, check=True, capture_output=True)


def lid(part):
    """Each format gives the files of one part, and how code cites its requirements."""
    names = [f"OVEN-S{part}-{number:03}" for number in range(PER_PART)]
    specs = f"docs/specs/s{part}-specs.md"
    return {
        specs: "".join(ENTRY.format(name, name[-3:]) for name in names),
        f"docs/arrows/s{part}.md": f"## References\n\n- {specs}\n",
        "docs/arrows/index.yaml": "arrows:\n" * (part == 0)
        + f"  s{part}:\n    detail: s{part}.md\n",
    }, [f"@spec {name}" for name in names]


def kiro(part):
    names = [f"{group}.{number}" for group in range(1, 11) for number in range(1, 11)]
    criteria = "".join(f"{n}. WHEN dial {n} turns THEN the oven SHALL heat\n" for n in range(1, 11))
    groups = (
        f"### Requirement {n}\n\n#### Acceptance Criteria\n\n{criteria}" for n in range(1, 11)
    )
    tasks = (f"- [x] {name} Follow the dial\n  - _Requirements: {name}_\n" for name in names)
    return {
        f".kiro/specs/part-{part}/requirements.md": "\n".join(groups),
        f".kiro/specs/part-{part}/tasks.md": "".join(tasks),
    }, [f"Feature: part-{part}, Validates: Requirements {name}" for name in names]


def spec_kit(part):
    folder, names = f"specs/{part:03}-dials", [f"FR-{number:03}" for number in range(PER_PART)]
    return {
        f"{folder}/spec.md": "".join(f"- **{name}**: The oven MUST heat.\n" for name in names),
        f"{folder}/tasks.md": "".join(f"- [x] T{x[3:]} Follow the dial ({x})\n" for x in names),
    }, [f"{folder} {name}" for name in names]


def openspec(part):
    names = [f"Dial {number}" for number in range(PER_PART)]
    body = "The oven SHALL heat.\n\n#### Scenario: Turn\n- **WHEN** it turns\n- **THEN** it heats\n"
    blocks = "\n".join(f"### Requirement: {name}\n{body}" for name in names)
    return {
        f"openspec/specs/s{part}/spec.md": f"## Requirements\n\n{blocks}",
        f"openspec/changes/c{part}/specs/s{part}/spec.md": f"## MODIFIED Requirements\n\n{blocks}",
    }, [f"@spec s{part}/{name}" for name in names]


def generate(folder, size, spec_format):
    """`size` requirements, each cited in a file of its own, and one file that cites nothing."""
    files = {"plain.py": "x = 1\n"}
    for part in range(size // PER_PART):
        specs, citations = spec_format(part)
        files |= {path: files.get(path, "") + text for path, text in specs.items()}
        files |= {f"src/s{part}/m{n:03}.py": CODE.format(x) for n, x in enumerate(citations)}
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    git(folder, "init", "-q")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Generate")


def measure(folder, *args, runs=3):
    """The least wall time and CPU time of some runs."""
    samples = []
    for _ in range(runs):
        start, before = time.perf_counter(), os.times()
        subprocess.run([sys.executable, "-m", "trueup", *args], cwd=folder, **QUIET)
        cpu = sum(os.times()[2:4]) - sum(before[2:4])
        samples.append((time.perf_counter() - start, cpu))
    return tuple(map(min, zip(*samples, strict=True)))


QUIET = {"check": True, "stdout": subprocess.DEVNULL}


def show(title, timing):
    print(f"{title:58}{timing[0]:6.2f} s wall{timing[1]:6.2f} s CPU")
    return timing[0]


def commit_editing(folder, path, *args, runs):
    with (folder / path).open("a") as file:
        file.write("y = 2\n")
    git(folder, "add", path)
    timing = measure(folder, "hook", *args, runs=runs)
    git(folder, "reset", "-q", "--hard")
    return timing


def show_commits(folder):
    for title, path, auditors, runs in (
        ("a file without citations, specs off", "plain.py", "instructions", 15),
        ("a file without citations, specs on", "plain.py", "instructions,specs", 15),
        ("a file with a citation", "src/s0/m000.py", "instructions,specs", 3),
    ):
        show(f"Commit of {title}", commit_editing(folder, path, "--only", auditors, runs=runs))


def is_within_limits(scratch, spec_format, quick):
    print(spec_format.__name__)
    walls = []
    for size in SIZES:
        folder = Path(scratch, f"{spec_format.__name__}-{size}")
        generate(folder, size, spec_format)
        report = folder.with_suffix(".json")
        command = "specs", "--format", "json", "--output", report
        if quick:
            measure(folder, *command, runs=1)  # The warm-up.
        timing = measure(folder, *command, runs=1 if quick else 3)
        cited = sum(bool(x["citations"]) for x in json.loads(report.read_text())["requirements"])
        if cited != size:
            sys.exit(f"Only {cited:,} of {size:,} requirements were read and cited")
        walls.append(show(f"{size:,} requirements in {size:,} files", timing))
    if not quick:
        show_commits(folder)
    print(f"Ten times the input takes {walls[1] / walls[0]:.1f} times as long")
    return walls[1] <= min(LIMIT_SECONDS, LIMIT_RATIO * walls[0])


def main():
    formats = {each.__name__: each for each in (lid, kiro, spec_kit, openspec)}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("names", nargs="*", metavar="FORMAT", help=", ".join(formats))
    parser.add_argument("--quick", action="store_true", help="time only the two sizes, once each")
    args = parser.parse_args()
    if unknown := [name for name in args.names if name not in formats]:
        parser.error(f"`{unknown[0]}` is not one of {', '.join(formats)}")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TRUEUP_CACHE_DIR"] = os.path.join(scratch, "cache")
        passed = [is_within_limits(scratch, formats[x], args.quick) for x in args.names or formats]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
