"""Speed of the specs audit on generated repositories. Usage: python bench/specs_speed.py"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SIZES = (1_000, 10_000)
LIMIT_SECONDS, LIMIT_RATIO = 5, 12
PER_SEGMENT = 100
ENTRY = "- [x] **{}**: When dial {} is turned, the oven shall set `heat_level` from it.\n"
CODE = '''\
import os


def set_heat(oven, dial):
    """Follow the dial."""
    # @spec {}
    if dial.position < 0:
        raise ValueError(dial)
    oven.heat_level = dial.position
    return os.fspath(oven.log)
'''


def git(folder, *args):
    identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
    subprocess.run(["git", *identity, *args], cwd=folder, check=True, capture_output=True)


def generate(folder, size):
    """`size` requirements, each cited in a file of its own, and one file that cites nothing."""
    files = {"plain.py": "x = 1\n", "docs/arrows/index.yaml": "arrows:\n"}
    for segment in range(size // PER_SEGMENT):
        names = [f"OVEN-S{segment}-{number:03}" for number in range(PER_SEGMENT)]
        specs = f"docs/specs/s{segment}-specs.md"
        files[specs] = "".join(ENTRY.format(name, name[-3:]) for name in names)
        files[f"docs/arrows/s{segment}.md"] = f"## References\n\n- {specs}\n"
        files["docs/arrows/index.yaml"] += f"  s{segment}:\n    detail: s{segment}.md\n"
        files |= {f"src/s{segment}/m{name[-3:]}.py": CODE.format(name) for name in names}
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


def main():
    walls = []
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TRUEUP_CACHE_DIR"] = os.path.join(scratch, "cache")
        for size in SIZES:
            folder = Path(scratch, str(size))
            generate(folder, size)
            timing = measure(folder, "specs", "--format", "json")
            walls.append(show(f"{size:,} requirements in {size:,} files", timing))
        for title, path, auditors, runs in (
            ("a file without citations, specs off", "plain.py", "instructions", 15),
            ("a file without citations, specs on", "plain.py", "instructions,specs", 15),
            ("a file with a citation", "src/s0/m000.py", "instructions,specs", 3),
        ):
            show(f"Commit of {title}", commit_editing(folder, path, "--only", auditors, runs=runs))
    print(f"Ten times the input takes {walls[1] / walls[0]:.1f} times as long")
    return 0 if walls[1] <= min(LIMIT_SECONDS, LIMIT_RATIO * walls[0]) else 1


if __name__ == "__main__":
    sys.exit(main())
