"""Time trueup in turns with its peers.

usage: python bench/speed.py [--rounds N] [--generated] REPOSITORY...

agnix and skillsaw have to be on PATH, and so has an installed trueup. Each repository is cloned,
so it stays as it is. Figures are medians of wall time.
"""

import argparse
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from timing import git, measure

PEERS = {"agnix": ["agnix", "."], "skillsaw": ["skillsaw"]}
# Each kind of work, with its peer and the share of that peer's time that it may take.
TARGETS = {
    "commit: one source file": ("agnix", 1),
    "commit: one instruction file": ("skillsaw", 1 / 2),
    "commit: one rename": ("skillsaw", 1 / 2),
    "full check, warm cache": ("skillsaw", 1 / 3),
    "full check, cold": ("skillsaw", 1),
}
# Below this, the start of Python alone takes most of agnix's time.
LEAST_FILES_AGAINST_AGNIX = 5000


def staged_indexes(folder, scratch):
    """One index for each kind of commit, as git hands it to a hook."""
    paths = git(folder, "ls-files").splitlines()
    code = [p for p in paths if p.endswith((".py", ".ts", ".go", ".cs", ".rb")) and "test" not in p]
    source = code[len(code) // 2]
    instructions = next(name for name in ("AGENTS.md", "CLAUDE.md") if name in paths)

    def append(path, text):
        with open(folder / path, "a", encoding="utf-8") as file:
            file.write(text)

    changes = (
        lambda: append(source, "\n"),
        lambda: append(instructions, f"\nStart at `{source}`.\n"),
        lambda: git(folder, "mv", source, f"{source}.moved"),
    )
    for number, (name, change) in enumerate(zip(TARGETS, changes, strict=False)):
        change()
        git(folder, "add", "--all")
        yield name, shutil.copy(folder / ".git/index", scratch / f"index-{number}")
        git(folder, "reset", "--hard")


def compare(source, scratch, rounds):
    folder, warm = scratch / "clone", {"TRUEUP_CACHE_DIR": str(scratch / "cache")}
    git(scratch, "clone", "--shared", Path(source).resolve(), folder)
    work = {name: (command, {}) for name, command in PEERS.items()}
    for name, index in staged_indexes(folder, scratch):
        work[name] = ["trueup", "hook"], {**warm, "GIT_INDEX_FILE": str(index)}
    work["full check, warm cache"] = ["trueup", "check"], warm
    work["full check, cold"] = ["trueup", "check"], {"TRUEUP_CACHE_DIR": str(scratch / "cold")}
    runs = {name: [] for name in work}
    for _ in range(rounds + 1):
        shutil.rmtree(scratch / "cold", ignore_errors=True)
        for name, (command, variables) in work.items():
            runs[name].append(run := measure(command, folder, **variables))
            if command[0] == "trueup" and run.status not in (0, 1):
                sys.exit(f"{source}: {name} ended with status {run.status}")
    seconds = {name: statistics.median(r.seconds for r in each[1:]) for name, each in runs.items()}
    files = len(git(folder, "ls-files").splitlines())
    print(f"\n{Path(source).name}, {files:,} files")
    missed = 0
    for name, time in seconds.items():
        line = f"  {name:30}{time:6.3f} s{max(run.megabytes for run in runs[name]):5.0f} MB"
        peer, share = TARGETS.get(name, (None, 0))
        if peer and (peer != "agnix" or files >= LEAST_FILES_AGAINST_AGNIX):
            is_met = time <= seconds[peer] * share
            missed += not is_met
            line += f"  {time / seconds[peer]:.2f} of {peer}, target {share:.2f}"
            line += "" if is_met else "  MISSED"
        print(line, flush=True)
    return missed


def generate(folder, files):
    """Packages of 200 files, each with instructions that name a file which was then moved."""
    git(folder.parent, "init", folder)
    packages = [folder / f"packages/p{number}" for number in range(files // 200)]
    for package in packages:
        for number in range(199):
            path = package / f"src/d{number % 10}/m{number}.py"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"NAME = '{package.name} {number}'\n")
        rules = (f"- Module {n} is `src/d{n % 10}/m{n}.py`.\n" for n in range(40))
        (package / "AGENTS.md").write_text(f"# {package.name}\n\n" + "".join(rules))
    for step in ("first", "moved"):
        git(folder, "add", "--all")
        git(folder, "-c", "gc.auto=0", "commit", "--message", "Change")
        for package in packages if step == "first" else ():
            (package / "src/d0/m0.py").rename(package / "src/d0/zero.py")


def scale(scratch, rounds):
    print("\nGenerated repositories, full check, cold")
    results = []
    for files in (12_000, 120_000):
        generate(folder := scratch / str(files), files)
        caches = (str(scratch / f"cache-{files}-{number}") for number in range(rounds))
        runs = [measure(["trueup", "check"], folder, TRUEUP_CACHE_DIR=cache) for cache in caches]
        assert {run.status for run in runs} == {1}
        results.append(run := sorted(runs)[rounds // 2])
        print(f"  {files:7,} files{run.seconds:7.2f} s{run.megabytes:5.0f} MB", flush=True)
    growth = results[1].seconds / results[0].seconds
    print(f"  {growth:.1f} times the time, target 12 and 500 MB")
    return growth > 12 or results[1].megabytes > 500


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("repositories", nargs="*")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--generated", action="store_true", help="also try 120,000 files")
    args = parser.parse_args()
    missed = 0
    for source in args.repositories:
        with tempfile.TemporaryDirectory() as scratch:
            missed += compare(source, Path(scratch), args.rounds)
    if args.generated:
        with tempfile.TemporaryDirectory() as scratch:
            missed += scale(Path(scratch), min(args.rounds, 3))
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
